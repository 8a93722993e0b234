"""Model-written pages about one home, car, job or event, with no markup and often no button."""

from typing import NamedTuple

from tests.support.shops import cards, site_page

PROSE = (
    "There is much to say about it, and this paragraph says some of that at the usual length. "
    "Those who want to know more are welcome to come by on any working day, or to write to us."
)


class Advert(NamedTuple):
    """An advert's part of a page, with `{t}` for the title and `{d}` for the description."""

    rules: str
    language: str
    title: str
    values: dict
    main: str

    @property
    def page(self):
        main = self.main.replace("{t}", self.title).replace("{d}", PROSE)
        return site_page(main.replace("{cards}", cards()), self.title, self.language)


def _home(language, main, price, beds, area, title="Bright flat on Mill Lane"):
    values = {"price": price, "beds": beds, "area": area}
    return Advert("real-estate", language, title, values, main)


def _car(language, main, price, year, mileage, title="Ford Focus 1.6 Titanium"):
    return Advert("cars", language, title, {"price": price, "year": year, "mileage": mileage}, main)


def _job(language, main, salary, title="Site surveyor"):
    return Advert("jobs", language, title, {"salary": salary}, main)


ADVERTS = {
    "values above their labels": _home(
        "de",
        """<h1>{t}</h1><div class="facts"><div><div class="v">850 €</div><div class="l">Kaltmiete
        </div></div><div><div class="v">2,5</div><div class="l">Zi.</div></div><div><div class="v">
        68,5 m²</div><div class="l">Fläche</div></div><div><div class="v">1.050 €</div><div
        class="l">Warmmiete</div></div></div><dl><dt>Nebenkosten</dt><dd>+ 200 €</dd><dt>Kaution
        </dt><dd>2.550 €</dd></dl><h4>Objektbeschreibung</h4><pre>{d}</pre>""",
        *(850, 2.5, 68.5),
    ),
    "a price before the address, and an estimate": _home(
        "en-US",
        """<div><span>$649,000</span><h1>{t}</h1><div><span><b>3</b> beds</span><span><b>2</b> baths
        </span><span><b>1,850</b> sqft</span></div><div>Est.: <span>$4,120/mo</span></div></div><ul>
        <li>6,500 sqft lot</li><li>$351/sqft</li></ul><h2>What's special</h2><div>{d}</div>
        <h2>Price history</h2><table><tr><td>5/1/2019</td><td>Sold</td><td>$480,000</td></tr><tr>
        <td>2/1/2019</td><td>Listed</td><td>$499,000</td></tr><tr><td>7/9/2004</td><td>Sold</td><td>
        $210,000</td></tr></table><h2>Nearby homes</h2><ul>{cards}</ul>""",
        *(649000, 3, 1850),
        title="14 Mill Ln, Dayton, OH 45402",
    ),
    "counts beside icons": _home(
        "en-AU",
        """<h1>{t}</h1><ul><li><i class="icon-bed"></i><span>3</span></li><li><i class="icon-bath">
        </i><span>2</span></li><li><i class="icon-car"></i><span>1</span></li></ul><span>$720 per
        week</span><div>Bond $2,880</div><p>{d}</p><p>Land size: 600 m²</p>""",
        *(720, 3, None),
    ),
    "a search form before the home": _home(
        "en-GB",
        """<form class="find"><label>Bedrooms</label><ul><li>1 bed</li><li>2 beds</li></ul><label>
        Max price</label><span>£500,000</span><button>Search</button></form><h1>{t}</h1><h2>Offers
        over £325,000</h2><ul><li>Three bedrooms</li><li>Gas heating</li></ul><div><span>3 Bedrooms
        </span><span>1 Bathroom</span></div><p>{d}</p><p>Bedroom 1: 4.2m x 3.1m</p>""",
        *(325000, 3, None),
    ),
    "the rooms only in the title": _home(
        "fr",
        """<h1>{t}</h1><p>245 000 €</p><p>soit 3 769 €/m²</p><p>À partir de 1 150 €/mois</p><h2>
        Description</h2><p>{d} Un séjour de 28 m² et 2 chambres.</p>""",
        *(245000, 3, 65),
        title="Appartement 3 pièces 65 m² à Nantes",
    ),
    "a plot before the floor area": _home(
        "nl",
        """<h1>{t}</h1><div>€ 425.000 k.k.</div><h2>Omschrijving</h2><div>{d}</div><h2>Kenmerken
        </h2><dl><dt>Vraagprijs</dt><dd>€ 425.000 kosten koper</dd><dt>Vraagprijs per m²</dt><dd>
        € 3.542</dd><dt>Perceel</dt><dd>210 m²</dd><dt>Woonoppervlakte</dt><dd>120 m²</dd><dt>Aantal
        kamers</dt><dd>5 kamers (4 slaapkamers)</dd></dl>""",
        *(425000, 5, 120),
    ),
    "fees beside the rent": _home(
        "pt-BR",
        """<h1>{t}</h1><ul><li>70 m²</li><li>2 quartos</li><li>1 vaga</li></ul><p>{d}</p><aside><ul>
        <li><span>Aluguel</span><span>R$ 2.500</span></li><li><span>Condomínio</span><span>R$ 900
        </span></li><li><span>IPTU</span><span>R$ 120</span></li><li><span>Total</span>
        <span>R$ 3.520
        </span></li></ul></aside>""",
        *(2500, 2, 70),
    ),
    "a price on application": _home(
        "en-GB",
        """<h1>{t}</h1><p>POA</p><p>4 bedrooms</p><p>{d}</p><p>Council tax is £2,400 a year.</p>
        <h3>Stamp duty calculator</h3><div>£0</div><h3>You could also see</h3><ul>{cards}</ul>""",
        *(None, 4, None),
    ),
    "a dealer's stack of prices": _car(
        "en-US",
        """<h1>{t}</h1><dl><dt>Retail Price</dt><dd>$21,500</dd><dt>Dealer Discount</dt><dd>-$1,500
        </dd><dt>Doc Fee</dt><dd>$499</dd><dt>Sale Price</dt><dd>$20,499</dd></dl><dl><dt>Fuel
        Economy</dt><dd>26/38 MPG</dd><dt>Odometer</dt><dd>41,230 miles</dd></dl><h3>Dealer Notes
        </h3><div>{d}</div><p>Warranty: 12 months or 12,000 miles</p>""",
        *(20499, 2019, 41230),
        title="Used 2019 Ford Focus SE",
    ),
    "a first registration and an inspection": _car(
        "de",
        """<h1>{t}</h1><div><span>12.490 €</span><span>10.496 € (Netto)</span><a href="/f">ab 129 €
        mtl.</a></div><div><div><span>Kilometerstand
        </span><span>88.000 km</span></div><div><span>Erstzulassung</span><span>03/2017</span></div>
        <div><span>HU</span><span>05/2027</span></div><div><span>Verbrauch</span>
        <span>5,9 l/100 km</span></div></div><div>{d}</div>""",
        *(12490, 2017, 88000),
    ),
    "a date of posting before the year": _car(
        "pl",
        """<div>12 maja 2024, ID: 6123456789</div><h1>{t}</h1><h3>34 900 <span>PLN</span></h3><div>
        {d}</div><table><tr><td>Rok produkcji</td><td>2015</td></tr><tr><td>Przebieg</td><td>
        142 000 km</td></tr><tr><td>Pojemność</td><td>1 997 cm3</td></tr></table>""",
        *(34900, 2015, 142000),
    ),
    "a date of posting after the title": _car(
        "en-GB",
        """<h1>{t}</h1><p>Posted 3 May 2024</p><p>£6,995</p><p>or £149 per month</p><p>12 miles away
        </p><ul><li>2016 (66 reg)</li><li>54,000 miles</li><li>Manual</li></ul><p>{d}</p>
        <p>Trading since 1998</p>""",
        *(6995, 2016, 54000),
    ),
    "pay in a chip with no label": _job(
        "en-GB",
        """<h1>{t}</h1><ul><li>Leeds</li><li>£38,000 - £45,000</li><li>Permanent</li></ul><div><p>
        {d}</p><p>You will run projects worth £2m.</p></div><a class="btn" href="/a">Apply</a>""",
        38000,
    ),
    "pay by the hour in a line of its own": _job(
        "en-US",
        """<h1>{t}</h1><div>Dayton, OH</div><div><p>{d}</p><p><b>Benefits</b></p><ul><li>$1,500
        sign-on bonus</li><li>401(k)</li></ul><p>$22.50 - $27.00 an hour</p></div>""",
        22.5,
    ),
    "a range under a heading": _job(
        "en-US",
        """<h1>{t}</h1><div>Remote</div><div><p>{d}</p><p>{d}</p><div>
        <div class="title">US Pay Range
        </div><div><span>$140,000</span><span>—</span><span>$180,000 USD</span></div></div></div>
        <form><h2>Apply for this job</h2><label>First Name</label><input><label>Last Name</label>
        <input><label>Email</label><input><button>Submit application</button></form>""",
        140000,
    ),
    "sums that are no pay": _job(
        "en-US",
        """<h1>{t}</h1><div>Austin</div><p>{d} We have raised $120M from good investors.</p>
        <h3>Perks
        </h3><ul><li>Competitive salary and equity</li><li>$1,000 a year for learning</li><li>
        $100/month for your phone</li></ul><h2>Open roles</h2><ul><li><a href="/j/1">Clerk of works
        </a></li><li><a href="/j/2">Crane driver</a></li><li><a href="/j/3">Site manager</a></li>
        </ul>""",
        None,
    ),
    "duties in lists and no paragraph": _job(
        "de",
        """<h2>{t}</h2><h3>Ihre Aufgaben</h3><ul><li>{d}</li><li>Vermessung von Baustellen</li><li>
        Pflege der Geräte</li><li>Berichte an die Bauleitung</li></ul><h3>Ihr Profil</h3><ul><li>
        Abgeschlossene Ausbildung</li><li>Führerschein der Klasse B</li><li>Freude an der Arbeit im
        Freien</li></ul><p>Mindestgehalt: EUR 3.200,- brutto pro Monat</p>""",
        3200,
        title="Vermessungstechniker (m/w/d)",
    ),
    "the company as the first heading": _job(
        "en-US",
        """<h1>Careers</h1><h2 class="job-title">{t}</h2><table><tr><th>Salary</th><td>$61,000.00 -
        $74,000.00 Annually</td></tr><tr><th>Closing</th><td>5/1/2026</td></tr></table>
        <p>{d}</p>""",
        61000,
    ),
    "an event with its programme": Advert(
        "products",
        "en-GB",
        "Spring fair at the mill",
        {},
        """<h1>{t}</h1><p>Saturday 2 May, 10:00</p><p>The Old Mill, Ely</p><p>{d}</p><h2>Programme
        </h2><table><tr><td>10:00</td><td>Doors open</td></tr><tr><td>11:00</td><td>Brass band</td>
        </tr><tr><td>13:00</td><td>Dog show</td></tr><tr><td>16:00</td><td>Raffle</td></tr>
        </table>""",
    ),
    "a meeting with its papers": Advert(
        "products",
        "en-US",
        "Planning board meeting",
        {},
        """<h1>{t}</h1><div>May 4, 2026 6:00 PM</div><div>Town Hall, Room 2</div><p>{d}</p><h3>
        Documents</h3><ul><li><a href="/d/1.pdf">Agenda for May</a></li><li><a href="/d/2.pdf">
        Minutes of April</a></li><li><a href="/d/3.pdf">Report of the staff</a></li></ul>""",
    ),
}
