"""Model-written pages about one product, built as shop systems and marketplaces build theirs.

Each is the whole of a page's main part, with `{t}` for the title and `{d}` for the description.
"""

from typing import NamedTuple

from tests.support.shops import DESCRIPTION, TITLE, cards, site_page


class Storefront(NamedTuple):
    """A product's part of a page, and the price that a person reads in it."""

    price: float | None
    language: str
    main: str

    @property
    def page(self):
        main = self.main.replace("{t}", TITLE).replace("{d}", DESCRIPTION)
        return site_page(main.replace("{cards}", cards()), TITLE, self.language)


def _amount(text):
    return (
        '<span class="woocommerce-Price-amount amount"><bdi>'
        f'{text}&nbsp;<span class="woocommerce-Price-currencySymbol">€</span></bdi></span>'
    )


_ROWS = [
    (
        "a sale with a spoken copy of both prices",
        39.5,
        "es",
        f"""<div class="product type-product sale"><span class="onsale">¡Oferta!</span>
        <div class="summary entry-summary"><h1 class="product_title">{{t}}</h1><p class="price">
        <del aria-hidden="true">{_amount("60,00")}</del> <span class="screen-reader-text">El precio
        original era: 60,00&nbsp;€.</span><ins aria-hidden="true">{_amount("39,50")}</ins><span
        class="screen-reader-text">El precio actual es: 39,50&nbsp;€.</span> <small>IVA incl.
        </small></p><form class="cart"><button class="single_add_to_cart_button">Añadir al carrito
        </button></form></div><div id="tab-description"><p>{{d}}</p></div>
        <section class="related products"><ul>{{cards}}</ul></section></div>""",
    ),
    (
        "the previous and next product before the title",
        39.5,
        "it",
        f"""<div class="summary"><div class="products-nav"><div><a href="/p/a" class="btn-prev"></a>
        <div class="dropdown"><a href="/p/a">Tin jug</a><span class="price">{_amount("18,00")}
        </span></div></div></div><h1>{{t}}</h1><p class="price">{_amount("39,50")}</p>
        <button>Aggiungi al carrello</button></div><p>{{d}}</p>""",
    ),
    (
        "a price with and without tax in wrappers",
        47.4,
        "en-GB",
        """<div class="product-info-main"><h1 class="page-title"><span class="base">{t}</span></h1>
        <div class="price-box price-final_price"><span class="price-container price-final_price tax
        weee"><span data-label="Excl. Tax" class="price-wrapper price-excluding-tax"><span
        class="price">£39.50</span></span><span data-label="Incl. Tax" class="price-wrapper
        price-including-tax"><span class="price">£47.40</span></span></span></div>
        <button class="action primary tocart">Add to Basket</button></div><p>{d}</p>""",
    ),
    (
        "as low as, with tier prices",
        39.5,
        "en-US",
        """<h1>{t}</h1><div class="price-box"><span class="normal-price"><span class="price-label">
        As low as</span><span class="price-wrapper"><span class="price">$39.50</span></span></span>
        <span class="old-price sly-old-price no-display"><span class="price-label">Regular Price
        </span><span class="price">$39.50</span></span></div><ul class="prices-tier items"><li>Buy
        3 for <span class="price">$36.00</span> each and <strong>save 9%</strong></li></ul>
        <button>Add to Cart</button><p>{d}</p>""",
    ),
    (
        "a regular price, a discount and an eco tax",
        39.5,
        "fr",
        """<h1 class="h1">{t}</h1><div class="product-prices"><div class="product-discount"><span
        class="regular-price">49,38&nbsp;€</span></div><div class="product-price h5 has-discount">
        <div class="current-price"><span class="current-price-value">39,50&nbsp;€</span><span
        class="discount discount-percentage">Économisez 20%</span></div></div><p
        class="price-ecotax">Dont 0,50 € d'éco-participation</p><div
        class="tax-shipping-delivery-label">TTC</div></div><div id="product-description-short">
        <p>{d}</p></div><button class="btn add-to-cart">Ajouter au panier</button>""",
    ),
    (
        "the price in a third column, far from the title",
        39.5,
        "pl",
        """<div class="primary_block"><div class="pb-center-column"><h1>{t}</h1><p>Indeks: 4471</p>
        <div class="rte"><p>{d}</p><p>{d} {d} {d} {d} {d} {d}</p><p>{d} {d} {d} {d} {d}</p></div>
        </div><div class="pb-right-column"><form id="buy_block"><p class="our_price_display"><span
        id="our_price_display">39,50 zł</span> brutto</p><p id="reduction_amount"><span>-10,00 zł
        </span></p><p id="old_price"><span id="old_price_display">49,50 zł</span></p><button
        class="exclusive">Dodaj do koszyka</button></form></div></div>""",
    ),
    (
        "price reduced from, to",
        39.5,
        "en-US",
        """<div class="product-detail"><h1 class="product-name">{t}</h1><div class="prices"><div
        class="price"><span><span class="strike-through list"><span class="value" content="120.00">
        <span class="sr-only">Price reduced from</span> $120.00 <span class="sr-only">to</span>
        </span></span><span class="sales"><span class="value" content="39.50">$39.50</span></span>
        </span></div></div><div class="promotions">Extra $10 off with code LAMP</div>
        <button class="add-to-cart btn">Add to Cart</button><p>{d}</p></div>""",
    ),
    (
        "a standard and a sales price",
        19.5,
        "en-US",
        """<div id="pdpMain"><h1>{t}</h1><div class="product-price"><span class="price-standard">
        $80.00</span><span class="price-sales">$19.50</span></div><button id="add-to-cart">Add to
        Bag</button><p>{d}</p></div>""",
    ),
    (
        "a recommended price and empty sections",
        39.5,
        "en-AU",
        """<div class="productView"><h1 class="productView-title">{t}</h1><div
        class="productView-price"><div class="price-section rrp-price--withTax">RRP: <span
        class="price price--rrp">$129.00</span></div><div class="price-section
        non-sale-price--withTax">Was: <span class="price price--non-sale">$60.00</span></div><div
        class="price-section"><span class="price-label" style="display:none"></span><span
        class="price-now-label">Now:</span><span class="price price--withTax">$39.50</span></div>
        <div class="price-section price-section--saving price"><span class="price">(You save</span>
        <span class="price price--saving">$89.50</span><span class="price">)</span></div></div>
        <input type="submit" value="Add to Cart"><p>{d}</p></div>""",
    ),
    (
        "a table of prices by quantity alone",
        39.5,
        "de",
        """<h1>{t}</h1><div class="product-detail-price-container"><table
        class="product-block-prices-grid"><tr><th>Anzahl</th><th>Stückpreis</th></tr><tr><th>Bis
        <span>4</span></th><td>39,50&nbsp;€*</td></tr><tr><th>Bis <span>9</span></th>
        <td>36,00&nbsp;€*
        </td></tr><tr><th>Ab <span>10</span></th><td>31,00&nbsp;€*</td></tr></table></div><p>Preise
        inkl. MwSt. zzgl. Versandkosten</p><button class="btn btn-buy">In den Warenkorb</button>
        <p>{d}</p>""",
    ),
    (
        "a list price, its saving and the contents",
        39.5,
        "de",
        """<h1>{t}</h1><div class="product--price price--default price--discount"><span
        class="price--content content--default">39,50&nbsp;€ *</span>
        <span class="content--discount">
        <span class="price--line-through">149,00&nbsp;€ *</span><span
        class="price--discount-percentage">(73,49% gespart)</span></span></div><div
        class="product--price price--unit"><span>Inhalt:</span> 0.5 Liter (79,00&nbsp;€ * / 1 Liter)
        </div><button class="buybox--button">In den Warenkorb</button><p>{d}</p>""",
    ),
    (
        "a marketplace's boxes for new and used",
        39.5,
        "en-US",
        """<div id="dp"><div id="rightCol"><div id="buybox"><div><span>Buy new:</span><span
        class="a-price"><span class="a-offscreen">$39.50</span></span><div>FREE delivery on orders
        over $35</div><input type="submit" id="add-to-cart-button" value="Add to Cart"></div><div>
        <span>Save with Used - Good</span><span class="a-price"><span class="a-offscreen">$24.10
        </span></span></div><label><input type="checkbox"> 2-Year Protection for <span
        class="a-color-price">$6.99</span></label></div></div><div id="centerCol"><h1 id="title">
        <span id="productTitle">{t}</span></h1><div id="corePrice"><span class="savingsPercentage">
        -34%</span><span class="a-price priceToPay"><span aria-hidden="true"><span
        class="a-price-symbol">$</span><span class="a-price-whole">39<span class="a-price-decimal">.
        </span></span><span class="a-price-fraction">50</span></span></span><span
        class="basisPrice">Typical price: <span class="a-price a-text-price" data-a-strike="true">
        <span class="a-offscreen">$59.99</span></span></span></div><div>Get $50 off instantly: Pay
        $0.00 upon approval for the store card.</div><ul><li>{d}</li></ul></div></div>""",
    ),
    (
        "an auction site's converted price and postage",
        39.5,
        "en-GB",
        """<div><h1 class="x-item-title"><span>{t}</span></h1><div class="x-price-section"><div
        class="x-price-primary"><span class="ux-textspans">US $39.50</span></div><div
        class="x-price-approx"><span>Approximately</span><span class="x-price-approx__price">£31.12
        </span></div><span>or Best Offer</span></div><a class="ux-call-to-action fake-btn"
        href="/rxo?item=1">Buy it now</a><div><div>Postage:</div><div><b>US $24.35</b> (approx
        £19.18)</div></div></div><p>{d}</p>""",
    ),
    (
        "the cents in a span after a fraction",
        1239.9,
        "pt-BR",
        """<h1 class="ui-pdp-title">{t}</h1><div class="ui-pdp-price"><s class="andes-money-amount">
        <span>R$</span><span>1.599</span></s><div class="ui-pdp-price__second-line"><span
        class="andes-money-amount"><span class="andes-money-amount__currency-symbol">R$</span><span
        class="andes-money-amount__fraction">1.239</span><span class="andes-money-amount__cents">90
        </span></span><span>22% OFF</span></div><p>em <span>12x <span class="andes-money-amount">
        <span>R$</span><span>103</span><span class="andes-money-amount__cents">33</span></span>
        </span> sem juros</p></div><button>Comprar agora</button><p>{d}</p>""",
    ),
    (
        "from and for, with a price for paying at once",
        399.9,
        "pt-BR",
        """<h1><div class="fn productName">{t}</div></h1><p class="descricao-preco"><em
        class="valor-de">De: <strong class="skuListPrice">R$ 1.299,90</strong></em><em
        class="valor-por">Por: <strong class="skuBestPrice">R$ 399,90</strong></em><em
        class="valor-dividido">ou <label>10x</label> de <strong><label>R$ 39,99</label></strong>
        </em></p><p class="preco-a-vista"><b>R$ 379,91</b> à vista com 5% de desconto</p><em
        class="economia-de">Economia de <span>R$ 900,00</span></em><a class="buy-button"
        href="/checkout/cart/add?sku=1">Comprar</a><p>{d}</p>""",
    ),
    (
        "every part of a sum in its own span",
        1239.9,
        "es-AR",
        """<h1><span>{t}</span></h1><span class="sellingPriceValue"><span class="currencyContainer">
        <span class="currencyCode">$</span><span class="currencyLiteral">&nbsp;</span><span
        class="currencyInteger">1</span><span class="currencyGroup">.</span><span
        class="currencyInteger">239</span><span class="currencyDecimal">,</span><span
        class="currencyFraction">90</span></span></span><div>Precio sin impuestos nacionales: <span>
        $ 1.024,71</span></div><button>Agregar al carrito</button><p>{d}</p>""",
    ),
    (
        "specials in a column before the product",
        39.5,
        "en-US",
        """<table><tr><td><div class="infoBox"><b>Specials</b><br><a href="/product_info.php?id=7">
        Tin jug</a><br><s>$30.00</s><br><span class="productSpecialPrice">$18.00</span></div><div
        class="infoBox"><b>Shopping Cart</b><br>0 items $0.00</div></td><td><table><tr><td
        class="pageHeading">{t}<br><span class="smallText">[LAMP-1]</span></td><td
        class="pageHeading">$39.50</td></tr></table><p>{d}</p><input type="image" alt="Add to Cart"
        src="/button_in_cart.gif"></td></tr></table>""",
    ),
    (
        "facts in a list, with reward points",
        39.5,
        "en-US",
        """<div id="content"><div class="col-sm-8"><div id="tab-description"><p>{d}</p></div></div>
        <div class="col-sm-4"><h1>{t}</h1><ul class="list-unstyled"><li>Product Code: 15</li><li>
        Reward Points: 100</li></ul><ul class="list-unstyled"><li><span style="text-decoration:
        line-through;">$122.00</span></li><li><h2>$39.50</h2></li><li>Ex Tax: $32.00</li><li>Price
        in reward points: 400</li><li>10 or more $35.00</li></ul><button id="button-cart">Add to
        Cart</button></div></div>""",
    ),
    (
        "a price for the wholesale buyer and one in credit",
        3950,
        "ru",
        """<h1>{t}</h1><div class="product-item-detail-pay-block"><div>В кредит от <b>395 руб.</b>
        в месяц</div><div class="product-item-detail-price-old">4 500 руб.</div><div
        class="product-item-detail-price-current">3 950 руб.</div><div class="item_economy_price">
        Экономия 550 руб.</div><a class="btn" href="javascript:void(0);">В корзину</a></div>
        <p>{d}</p>""",
    ),
    (
        "the rouble as a letter in another font",
        3950,
        "ru",
        """<h1>{t}</h1><div class="cost"><span class="num">3 950</span> <span class="rub">i</span>
        </div><div>Доставка по Москве — 300 руб.</div><button>Купить</button><p>{d}</p>""",
    ),
    (
        "the currency as an icon",
        1499,
        "en-IN",
        """<h1>{t}</h1><div class="pdp-price"><i class="fa fa-inr"></i> 1,499</div><div>Delivery
        charge Rs. 49</div><button>Buy now</button><p>{d}</p>""",
    ),
    (
        "before tax first, by an abbreviation",
        47.4,
        "fr",
        """<h1>{t}</h1><div><span class="a">39,50 € HT</span></div><div><span class="b">47,40 € TTC
        </span></div><button>Ajouter au panier</button><p>{d}</p>""",
    ),
    (
        "before tax alone",
        39.5,
        "en-GB",
        """<h1>{t}</h1><div><b>£39.50</b> + VAT</div><button>Add to basket</button><p>{d}</p>""",
    ),
    (
        "a table with and without tax",
        1210,
        "cs",
        """<h1>{t}</h1><table><tr><td>Běžná cena:</td><td>1 490 Kč</td></tr><tr><td>Ušetříte:</td>
        <td>280 Kč</td></tr><tr><td>Cena bez DPH:</td><td>1 000 Kč</td></tr><tr><td>Vaše cena s DPH:
        </td><td>1 210 Kč</td></tr></table><button>Do košíku</button><p>{d}</p>""",
    ),
    (
        "gross and net in Hungary",
        12700,
        "hu",
        """<h1>{t}</h1><div class="ar">Nettó ár: 10 000 Ft</div><div class="ar">Bruttó ár: 12 700 Ft
        </div><button>Kosárba</button><p>{d}</p>""",
    ),
    (
        "a colon and a dash for no cents",
        1299,
        "sv",
        """<h1>{t}</h1><div class="x"><span>1 299:-</span></div><div>Ord. pris 1 599:-</div><div>
        Delbetala från 129 kr/mån</div><button>Lägg i varukorgen</button><p>{d}</p>""",
    ),
    (
        "a point and a dash for no cents",
        1299,
        "de-CH",
        """<h1>{t}</h1><div><strong>1’299.–</strong> <span>statt 1’599.–</span></div><button>In den
        Warenkorb</button><p>{d}</p>""",
    ),
    (
        "a bare number by the button",
        39.5,
        "nl",
        """<h1>{t}</h1><div class="sc-1x"><span class="sc-2y">39,50</span></div><div>Gratis
        verzending vanaf 20,-</div><button>In winkelwagen</button><p>{d}</p>""",
    ),
    (
        "the cents raised after a point",
        1239.99,
        "ro",
        """<h1>{t}</h1><p class="rrp-lp30d">PRP: 1.599<sup>,99</sup> Lei</p><p
        class="product-new-price">1.239<sup><small>,</small>99</sup> <span>Lei</span></p><div>de la
        <b>51,67 Lei</b> / lună</div><button>Adaugă în Coș</button><p>{d}</p>""",
    ),
    (
        "a price at the till, in Turkey",
        1299.9,
        "tr",
        """<h1>{t}</h1><div id="divFiyatAlani"><div id="fiyat"><span>Fiyat</span><span
        class="spanFiyat">₺1.599,90</span></div><div id="indirimliFiyat"><span>İndirimli</span><span
        class="spanFiyat">₺1.299,90</span></div><div>₺144,43 'den başlayan taksitlerle</div></div>
        <input type="button" value="Sepete Ekle"><p>{d}</p>""",
    ),
    (
        "a maker's price and points, in Japan",
        3960,
        "ja",
        """<h1>{t}</h1><table><tr><th>メーカー希望小売価格</th><td>13,200円</td></tr><tr><th>販売価格
        </th><td><span>3,960</span>円（税込）</td></tr><tr><th>送料</th><td>550円</td></tr></table>
        <button>カートに入れる</button><p>{d}</p>""",
    ),
    (
        "a market price and the shop's, in China",
        139,
        "zh-CN",
        """<h1>{t}</h1><ul><li>市场价：<span>￥499.00</span></li><li>本店售价：<span>￥139.00</span>
        </li><li>运费：￥10.00</li></ul><a href="javascript:addToCart(1)"><img src="/buy.gif"></a>
        <p>{d}</p>""",
    ),
    (
        "a coupon and an offer before the price",
        39.5,
        "en-US",
        """<h1>{t}</h1><div class="a">$10 off your first order</div><div class="b">Spend $75, get a
        free tote</div><div class="c"><span>$39.50</span></div><button>Add to bag</button>
        <p>{d}</p>""",
    ),
    (
        "the price on the button alone",
        39.5,
        "en-US",
        """<h1>{t}</h1><p>{d}</p><button type="submit" name="add"><span>Add to cart</span> — <span>
        $39.50</span></button><p>Free shipping over $75</p>""",
    ),
    (
        "once or by subscription",
        39.5,
        "en-US",
        """<h1>{t}</h1><div class="rc"><div class="rc-option rc-option--active"><label><input
        type="radio" name="o" checked>Subscribe &amp; save 10% <span class="rc-price">$35.55</span>
        </label></div><div class="rc-option"><label><input type="radio" name="o">One-time purchase
        <span class="rc-price">$39.50</span></label></div></div><button>Add to cart</button>
        <p>{d}</p>""",
    ),
    (
        "a comparison price, three times as high",
        19.5,
        "en-US",
        """<h1>{t}</h1><span class="product__price product__price--compare"><span class="money">
        $68.00</span></span><span class="product__price on-sale"><span class="money">$19.50</span>
        </span><span class="product__price-savings">Save $48.50</span><button name="add">Add to cart
        </button><p>{d}</p>""",
    ),
    (
        "struck out by a utility class",
        19.5,
        "en-US",
        """<h1 class="text-2xl">{t}</h1><div class="flex gap-2"><p class="text-gray-400
        line-through">$68.00</p><p class="font-bold">$19.50</p></div><button>Add to cart</button>
        <p>{d}</p>""",
    ),
    (
        "a deep cut with nothing to mark it",
        19.5,
        "en-US",
        """<h1>{t}</h1><div class="k1"><span class="k2">$68.00</span> <span class="k3">$19.50</span>
        </div><button>Add to cart</button><p>{d}</p>""",
    ),
    (
        "sold out, with its price",
        39.5,
        "en-US",
        """<h1>{t}</h1><div class="x">$39.50</div><button disabled>Sold out</button><p>{d}</p>
        <h2>Shop the look</h2><ul>{cards}</ul>""",
    ),
    (
        "a set of goods bought together",
        39.5,
        "en-US",
        """<h1>{t}</h1><div class="x">$39.50</div><button>Add to cart</button><div><b>Complete the
        set</b><div>This item: {t} <span class="price">$39.50</span></div><div>Bulb <span
        class="price">$4.00</span></div><div>Price for both: <span class="price">$43.50</span></div>
        <button>Add both to cart</button></div><p>{d}</p>""",
    ),
    (
        "a table of variants, each with its button",
        39.5,
        "en-GB",
        """<h1>{t}</h1><p>{d}</p><table><tr><th>Size</th><th>Code</th><th>Price</th><th></th></tr>
        <tr><td>Small</td><td>L-10</td><td>£39.50</td><td><button>Add to basket</button></td></tr>
        <tr><td>Medium</td><td>L-11</td><td>£49.50</td><td><button>Add to basket</button></td></tr>
        <tr><td>Large</td><td>L-12</td><td>£59.50</td><td><button>Add to basket</button></td></tr>
        </table>""",
    ),
    (
        "a book in several bindings",
        14.99,
        "en-GB",
        """<h1>{t}</h1><p>by <a href="/a/1">Ann Hale</a></p><ul class="formats"><li><a href="/b/2">
        Ebook <span class="price">£7.99</span></a></li><li class="selected">Paperback <span
        class="price">£14.99</span></li><li>
        <a href="/b/3">Hardback <span class="price">£25.00</span>
        </a></li></ul><button>Add to basket</button><p>{d}</p>""",
    ),
    (
        "by the square metre alone",
        39.5,
        "en-GB",
        """<h1>{t}</h1><div class="price">£39.50 per m²</div><button>Add to basket</button>
        <p>{d}</p>""",
    ),
    (
        "by the kilogram alone",
        12.9,
        "fr",
        """<h1>{t}</h1><div class="prix">12,90 € / kg</div><button>Ajouter au panier</button>
        <p>{d}</p>""",
    ),
    (
        "a case and each of its bottles",
        71.94,
        "en-GB",
        """<h1>{t}</h1><div><span class="price">£71.94</span> <span>(£11.99 each)</span></div>
        <button>Add to basket</button><p>{d}</p>""",
    ),
    (
        "a deposit on the bottle",
        1.29,
        "de",
        """<h1>{t}</h1><div><span class="a">1,29 €</span><span class="b">zzgl. 0,25 € Pfand</span>
        </div><button>In den Warenkorb</button><p>{d}</p>""",
    ),
    (
        "three decimals, in Kuwait",
        12.5,
        "en-KW",
        """<h1>{t}</h1><span class="price">KWD 12.500</span><button>Add to cart</button>
        <p>{d}</p>""",
    ),
    (
        "points for thousands, in Chile",
        39990,
        "es",
        """<h1>{t}</h1><ol><li><span>$ 34.990</span> con tarjeta Lumo</li><li><span>$ 39.990</span>
        Internet</li><li>Normal: <span>$ 59.990</span></li></ol><button>Agregar al Carro</button>
        <p>{d}</p>""",
    ),
    (
        "an advert with a telephone and no button",
        3500,
        "uk",
        """<div><div><span>Опубліковано 3 травня</span><h4>{t}</h4><h3>3 500 грн.</h3><p>Договірна
        </p></div><div><h3>Опис</h3><div>{d}</div></div><div>ID: 871234567</div><button>Показати
        телефон</button></div><h2>Інші оголошення автора</h2><ul>{cards}</ul>""",
    ),
    (
        "the price in an input",
        39.5,
        "en-US",
        """<h1>{t}</h1><form><b>Price:</b> $<input name="price" value="39.50" readonly><input
        type="submit" value="Add to cart"></form><p>{d}</p>""",
    ),
    (
        "prices only in a menu of variants",
        39.5,
        "en-US",
        """<h1>{t}</h1><p>{d}</p><form><select name="id"><option selected>Small - $39.50 USD
        </option><option>Large - $59.50 USD</option></select><button>Add to cart</button></form>""",
    ),
    (
        "the price in the sentence that describes it",
        39.5,
        "en-US",
        """<h1>{t}</h1><p>{d}<br>Item 4471<br>Price: $39.50<br>Shipping: $6.00</p><input
        type="image" src="/btn_cart.gif" alt="Add to cart">""",
    ),
    (
        "a catalogue's page with no price",
        None,
        "en-US",
        """<h1>{t}</h1><p>Model 4471</p><a class="btn" href="/quote">Request a quote</a><p>{d}</p>
        <p>Orders under $250 have a $15 handling fee.</p><h2>Accessories</h2><ul>{cards}</ul>""",
    ),
    (
        "an old price in Greek, before the new",
        19.5,
        "el",
        """<h1>{t}</h1><div><div>Αρχική τιμή: <span>68,00€</span></div><div>Τιμή: <span>19,50€
        </span></div><div>Κερδίζετε: <span>48,50€</span></div></div><button>Προσθήκη στο καλάθι
        </button><p>{d}</p>""",
    ),
    (
        "a saving in a language with no word listed",
        39.5,
        "lt",
        """<h1>{t}</h1><div><div class="a">Sutaupote <b>20,50 €</b></div><div class="b">39,50 €
        </div><div class="c">60,00 €</div></div><button>Į krepšelį</button><p>{d}</p>""",
    ),
    (
        "tax in a language with no word listed",
        48.4,
        "lv",
        """<h1>{t}</h1><div><div>40,00 € bez PVN</div><div>48,40 € ar PVN</div></div><button>Ielikt
        grozā</button><p>{d}</p>""",
    ),
    (
        "instalments in a language with no word listed",
        480,
        "et",
        """<h1>{t}</h1><div><div>Kuumakse <b>20,00 €</b></div><div class="q"><b>480,00 €</b></div>
        </div><button>Lisa ostukorvi</button><p>{d}</p>""",
    ),
    (
        "a bar that follows the reader",
        39.5,
        "en-US",
        """<div class="sticky-bar"><span>{t}</span><span>$39.50</span><button>Add</button></div>
        <h1>{t}</h1><div><span>4.8</span> (120 reviews)</div><div>As low as <b>$4/mo</b></div>
        <div>$39.50</div><button>Add to cart</button><p>{d}</p>""",
    ),
    (
        "the price within the heading",
        39.5,
        "en-US",
        """<h1>{t} <span class="p">$39.50</span></h1><p>{d}</p><button>Add to cart</button>""",
    ),
    (
        "a brand as the first heading",
        39.5,
        "en-US",
        """<div><h1 class="pdp-title">Lumo Studio</h1><h1 class="pdp-name">{t}</h1><p><strong>$39.50
        </strong></p><div class="pdp-add-to-bag">ADD TO BAG</div></div><p>{d}</p><div><h3>More
        lamps</h3><ul>{cards}</ul></div>""",
    ),
    (
        "offers of several sellers",
        39.5,
        "en-GB",
        """<h1>{t}</h1><div>from <b>£39.50</b></div><p>{d}</p><h2>Compare 4 offers</h2><ul><li><a
        href="/go/1">Birch Stores</a> <span class="price">£39.50</span></li><li><a href="/go/2">Elm
        Direct</a> <span class="price">£41.00</span></li><li><a href="/go/3">Dune Home</a> <span
        class="price">£44.99</span></li><li><a href="/go/4">Fjord Light</a> <span class="price">
        £52.00</span></li></ul>""",
    ),
    (
        "a product within a dialog's class",
        39.5,
        "en-US",
        """<h1>{t}</h1><div class="product-menu"><div class="price">$39.50</div><button>Add to cart
        </button></div><p>{d}</p>""",
    ),
    (
        "a price beside the stars",
        39.5,
        "en-US",
        """<h1>{t}</h1><div class="price-and-reviews"><span>$39.50</span><a href="#r">12 reviews</a>
        </div><div class="product-reviews-summary">4.5</div><button>Add to cart</button>
        <p>{d}</p>""",
    ),
]
STOREFRONTS = {name: Storefront(*rest) for name, *rest in _ROWS}
