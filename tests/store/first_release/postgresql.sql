SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.uwm_add(a double precision, b double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
    BEGIN
        IF abs(a) < 1e100 AND (a = 0 OR abs(a) > 1e-100) AND abs(b) BETWEEN 1e-100 AND 1e100 THEN
            RETURN a + b;
        END IF;
        BEGIN
            RETURN a + b;
        EXCEPTION
            WHEN division_by_zero THEN RETURN NULL;
            WHEN numeric_value_out_of_range THEN RETURN CASE WHEN false THEN 0 END;
        END;
    END $$;
CREATE FUNCTION public.uwm_divide(a double precision, b double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
    BEGIN
        IF abs(a) < 1e100 AND (a = 0 OR abs(a) > 1e-100) AND abs(b) BETWEEN 1e-100 AND 1e100 THEN
            RETURN a / b;
        END IF;
        BEGIN
            RETURN a / b;
        EXCEPTION
            WHEN division_by_zero THEN RETURN NULL;
            WHEN numeric_value_out_of_range THEN RETURN CASE WHEN abs(b) > 1 THEN 0 END;
        END;
    END $$;
CREATE FUNCTION public.uwm_multiply(a double precision, b double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
    BEGIN
        IF abs(a) < 1e100 AND (a = 0 OR abs(a) > 1e-100) AND abs(b) BETWEEN 1e-100 AND 1e100 THEN
            RETURN a * b;
        END IF;
        BEGIN
            RETURN a * b;
        EXCEPTION
            WHEN division_by_zero THEN RETURN NULL;
            WHEN numeric_value_out_of_range THEN RETURN CASE WHEN abs(a) < 1 THEN 0 END;
        END;
    END $$;
CREATE FUNCTION public.uwm_subtract(a double precision, b double precision) RETURNS double precision
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
    BEGIN
        IF abs(a) < 1e100 AND (a = 0 OR abs(a) > 1e-100) AND abs(b) BETWEEN 1e-100 AND 1e100 THEN
            RETURN a - b;
        END IF;
        BEGIN
            RETURN a - b;
        EXCEPTION
            WHEN division_by_zero THEN RETURN NULL;
            WHEN numeric_value_out_of_range THEN RETURN CASE WHEN false THEN 0 END;
        END;
    END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.uwm_rows_articles (
    _record text NOT NULL COLLATE pg_catalog."C",
    _began bigint NOT NULL,
    _ended bigint,
    link text COLLATE pg_catalog."C",
    title text COLLATE pg_catalog."C",
    lead text COLLATE pg_catalog."C",
    text text COLLATE pg_catalog."C",
    published timestamp with time zone,
    authors text COLLATE pg_catalog."C",
    image text COLLATE pg_catalog."C",
    language text COLLATE pg_catalog."C",
    source text COLLATE pg_catalog."C",
    first_seen timestamp with time zone,
    _folded_link text COLLATE pg_catalog."C",
    _folded_title text COLLATE pg_catalog."C",
    _folded_lead text COLLATE pg_catalog."C",
    _folded_text text COLLATE pg_catalog."C",
    _folded_authors text COLLATE pg_catalog."C",
    _folded_image text COLLATE pg_catalog."C",
    _folded_language text COLLATE pg_catalog."C",
    _folded_source text COLLATE pg_catalog."C"
);
CREATE VIEW public.articles AS
 SELECT uwm_rows_articles.link,
    uwm_rows_articles.title,
    uwm_rows_articles.lead,
    uwm_rows_articles.text,
    uwm_rows_articles.published,
    uwm_rows_articles.authors,
    uwm_rows_articles.image,
    uwm_rows_articles.language,
    uwm_rows_articles.source,
    uwm_rows_articles.first_seen
   FROM public.uwm_rows_articles
  WHERE (uwm_rows_articles._ended IS NULL);
CREATE TABLE public.uwm_rows_homes (
    _record text NOT NULL COLLATE pg_catalog."C",
    _began bigint NOT NULL,
    _ended bigint,
    price double precision,
    beds double precision,
    pcode text COLLATE pg_catalog."C",
    garden boolean,
    parking boolean,
    area double precision,
    title text COLLATE pg_catalog."C",
    link text COLLATE pg_catalog."C",
    image text COLLATE pg_catalog."C",
    text text COLLATE pg_catalog."C",
    seller double precision,
    valid_from boolean,
    source text COLLATE pg_catalog."C",
    first_seen timestamp with time zone,
    _folded_pcode text COLLATE pg_catalog."C",
    _folded_title text COLLATE pg_catalog."C",
    _folded_link text COLLATE pg_catalog."C",
    _folded_image text COLLATE pg_catalog."C",
    _folded_text text COLLATE pg_catalog."C",
    _folded_source text COLLATE pg_catalog."C"
);
CREATE VIEW public.homes AS
 SELECT uwm_rows_homes.price,
    uwm_rows_homes.beds,
    uwm_rows_homes.pcode,
    uwm_rows_homes.garden,
    uwm_rows_homes.parking,
    uwm_rows_homes.area,
    uwm_rows_homes.title,
    uwm_rows_homes.link,
    uwm_rows_homes.image,
    uwm_rows_homes.text,
    uwm_rows_homes.seller,
    uwm_rows_homes.valid_from,
    uwm_rows_homes.source,
    uwm_rows_homes.first_seen
   FROM public.uwm_rows_homes
  WHERE (uwm_rows_homes._ended IS NULL);
CREATE TABLE public.uwm_rows_sources (
    _record text NOT NULL COLLATE pg_catalog."C",
    _began bigint NOT NULL,
    _ended bigint,
    source text COLLATE pg_catalog."C",
    state text COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    records double precision,
    relation text COLLATE pg_catalog."C",
    link text COLLATE pg_catalog."C",
    wrapper_version double precision,
    first_seen timestamp with time zone,
    _folded_source text COLLATE pg_catalog."C",
    _folded_state text COLLATE pg_catalog."C",
    _folded_reason text COLLATE pg_catalog."C",
    _folded_relation text COLLATE pg_catalog."C",
    _folded_link text COLLATE pg_catalog."C"
);
CREATE VIEW public.sources AS
 SELECT uwm_rows_sources.source,
    uwm_rows_sources.state,
    uwm_rows_sources.reason,
    uwm_rows_sources.records,
    uwm_rows_sources.relation,
    uwm_rows_sources.link,
    uwm_rows_sources.wrapper_version,
    uwm_rows_sources.first_seen
   FROM public.uwm_rows_sources
  WHERE (uwm_rows_sources._ended IS NULL);
CREATE TABLE public.uwm_absences (
    source text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C",
    last_seen timestamp with time zone NOT NULL,
    misses integer NOT NULL
);
CREATE TABLE public.uwm_attributes (
    relation text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    datatype text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.uwm_cached_pages (
    source text NOT NULL COLLATE pg_catalog."C",
    address text NOT NULL COLLATE pg_catalog."C",
    body bytea NOT NULL,
    etag text,
    last_modified text,
    encoding text
);
CREATE TABLE public.uwm_crawls (
    source text NOT NULL COLLATE pg_catalog."C",
    started timestamp with time zone NOT NULL,
    finished timestamp with time zone NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    pages bigint NOT NULL,
    records bigint NOT NULL,
    added bigint NOT NULL,
    changed bigint NOT NULL,
    removed bigint NOT NULL,
    reason text
);
CREATE TABLE public.uwm_cursors (
    relation text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    notes json NOT NULL
);
CREATE TABLE public.uwm_delivery (
    through bigint NOT NULL
);
CREATE TABLE public.uwm_format (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.uwm_head (
    store_id text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    oldest_revision bigint NOT NULL
);
CREATE TABLE public.uwm_last_pages (
    source text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL,
    html bytea NOT NULL
);
CREATE TABLE public.uwm_revisions (
    revision bigint NOT NULL,
    relation text NOT NULL COLLATE pg_catalog."C",
    "time" timestamp with time zone NOT NULL
);
CREATE TABLE public.uwm_seen_addresses (
    source text NOT NULL COLLATE pg_catalog."C",
    address text NOT NULL COLLATE pg_catalog."C",
    stamp text
);
CREATE TABLE public.uwm_shared_identities (
    relation text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.uwm_subscriptions (
    key text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL,
    id text NOT NULL,
    query text NOT NULL,
    reply json NOT NULL,
    revision bigint
);
CREATE TABLE public.uwm_visits (
    source text NOT NULL COLLATE pg_catalog."C",
    last_attempt timestamp with time zone,
    last_success timestamp with time zone,
    last_compared timestamp with time zone,
    not_before timestamp with time zone,
    choices json
);
CREATE TABLE public.uwm_wrappers (
    source text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    text text NOT NULL,
    reason text NOT NULL,
    created timestamp with time zone NOT NULL
);
INSERT INTO public.uwm_attributes VALUES ('homes', 'price', 'number');
INSERT INTO public.uwm_attributes VALUES ('homes', 'beds', 'number');
INSERT INTO public.uwm_attributes VALUES ('homes', 'pcode', 'string');
INSERT INTO public.uwm_attributes VALUES ('homes', 'garden', 'boolean');
INSERT INTO public.uwm_attributes VALUES ('homes', 'parking', 'boolean');
INSERT INTO public.uwm_attributes VALUES ('homes', 'area', 'number');
INSERT INTO public.uwm_attributes VALUES ('homes', 'title', 'title');
INSERT INTO public.uwm_attributes VALUES ('homes', 'link', 'link');
INSERT INTO public.uwm_attributes VALUES ('homes', 'image', 'image');
INSERT INTO public.uwm_attributes VALUES ('homes', 'text', 'text');
INSERT INTO public.uwm_attributes VALUES ('homes', 'seller', 'number');
INSERT INTO public.uwm_attributes VALUES ('homes', 'valid_from', 'boolean');
INSERT INTO public.uwm_attributes VALUES ('homes', 'source', 'string');
INSERT INTO public.uwm_attributes VALUES ('homes', 'first_seen', 'date');
INSERT INTO public.uwm_attributes VALUES ('articles', 'link', 'link');
INSERT INTO public.uwm_attributes VALUES ('articles', 'title', 'title');
INSERT INTO public.uwm_attributes VALUES ('articles', 'lead', 'string');
INSERT INTO public.uwm_attributes VALUES ('articles', 'text', 'text');
INSERT INTO public.uwm_attributes VALUES ('articles', 'published', 'date');
INSERT INTO public.uwm_attributes VALUES ('articles', 'authors', 'string');
INSERT INTO public.uwm_attributes VALUES ('articles', 'image', 'image');
INSERT INTO public.uwm_attributes VALUES ('articles', 'language', 'string');
INSERT INTO public.uwm_attributes VALUES ('articles', 'source', 'string');
INSERT INTO public.uwm_attributes VALUES ('articles', 'first_seen', 'date');
INSERT INTO public.uwm_attributes VALUES ('sources', 'source', 'string');
INSERT INTO public.uwm_attributes VALUES ('sources', 'state', 'string');
INSERT INTO public.uwm_attributes VALUES ('sources', 'reason', 'string');
INSERT INTO public.uwm_attributes VALUES ('sources', 'records', 'number');
INSERT INTO public.uwm_attributes VALUES ('sources', 'relation', 'string');
INSERT INTO public.uwm_attributes VALUES ('sources', 'link', 'link');
INSERT INTO public.uwm_attributes VALUES ('sources', 'wrapper_version', 'number');
INSERT INTO public.uwm_attributes VALUES ('sources', 'first_seen', 'date');
INSERT INTO public.uwm_crawls VALUES ('pinned', '2026-12-26 12:42:40.253049+00', '2026-12-26 12:42:41.714976+00', 'ok', 1, 6, 6, 0, 0, NULL);
INSERT INTO public.uwm_crawls VALUES ('agent', '2026-12-26 12:42:40.252892+00', '2026-12-26 12:42:41.917755+00', 'ok', 1, 6, 6, 0, 0, NULL);
INSERT INTO public.uwm_crawls VALUES ('board', '2026-12-26 12:42:40.253003+00', '2026-12-26 12:42:42.074366+00', 'ok', 1, 6, 6, 0, 0, NULL);
INSERT INTO public.uwm_crawls VALUES ('board', '2026-12-26 12:42:54.540329+00', '2026-12-26 12:42:55.433105+00', 'ok', 1, 6, 0, 0, 0, NULL);
INSERT INTO public.uwm_crawls VALUES ('pinned', '2026-12-26 12:42:54.668836+00', '2026-12-26 12:42:55.495927+00', 'ok', 1, 6, 0, 0, 0, NULL);
INSERT INTO public.uwm_crawls VALUES ('agent', '2026-12-26 12:42:54.540281+00', '2026-12-26 12:42:55.525093+00', 'ok', 1, 6, 0, 1, 0, NULL);
INSERT INTO public.uwm_delivery VALUES (4);
INSERT INTO public.uwm_format VALUES ('0001');
INSERT INTO public.uwm_head VALUES ('fa652d58-99e8-4688-9174-0de2c8d498af', 5, 0);
INSERT INTO public.uwm_last_pages VALUES ('pinned', 'http://site.invalid/pinned.html', '\x7801add4d16edb201406e0fb3c05e37a1db11d67cd4490da5dac52374d5d26e51a9b638386c182e3b5d9ebec4df664234b22b593625f3457b63932f089c3cfdf285fe3ae07a2b1b362c6f70f62a56bd714dcd5a75b2a78072849ad6588806b3a6073759d46d1a00571e73b889c1d3e66bcf26a977e90c609aeb35335bdcdb8323f496d658c6b1a200e16237d395acba0d2bcba105c121da059538dd8c70f8cf5c63950efe04976bd05a6f78bb28c8a2fc65ab2f1036af2593a208d95c899149ca55908ef4f0bf6c1d440c59fdf45397f3b9fcf39eb9f97a3f995aa39a94005efbbe47951964aa51da7ed7e7d6a7c50ff575b7048c506ac8540de67fb326749fb3a5d4ec54d55c1eec8fbe6a522da0f11467dabd5795f39e9db1a74b01bf7e517f215543c0cf2c4db600040627d337e7e8becbc2f9bf4dd54c6b5cabb71617121e122354cd85f1b753cc38fd64720d5e05a69fde3e839967979b64f8b49e7bd513649714abab890b4a4e2de5877646ea5fd416a8f28dbf166cd57d76791d39771ab41a6049a68d7f242c42515dffd63bae087b4b9db074f8ab9e81d208e338be56bcef23625574408e33dbb7ccefc173e9c1d52981d72fd2f5ea3f32a');
INSERT INTO public.uwm_last_pages VALUES ('agent', 'http://site.invalid/agent.html', '\x7801ad94c16e9c301086effb14aecf4dbcc0b24d2be32ae9a191d2a86a5369cf060f8b5563237bc886be4edfa44f169355d464a58543f604f897edf9987f7efe4eb90a870e4883ad110b3e3e8891765b50b0675fafa8e02da02455237d002c688ff5d9455c458d06c4b56b2170b6ff58f0d2a9216e90da0ade24cf6a7c5b70a5ef4965640805f5107a8381be5eada457f1dc26135c92c6435dd006b10b9f18935bb0780e0fb2ed0cb07b0dbbcf5a150915b7da18f24d5a20b591c899149cc50308ef9eefeabcae808a7f7fb37cf97eb95c72d6bd9483fe13d59494a0bc736d4479254ba562b1b1d2ef0fb5f3ea501dcba2e20e8c014f3e24a3cc59047d23584ac56559c2407e3aa948e3fa009368c9797a7b50da9e2b9fe5da68b4301c6c7efaddffb9d253716554fce8e540eed0032031ae9e6ed92a39deb26416edb2d476ab9c9d86cb4e05b78a26f1e39428f2c5b800a4eced561ab79b6c5d9ee6475d99cd22de68652224ce41ae4e05995371a38d251b697e93ca2146ab4cf2a51f2f8ef2cd4fdda601195366c69ff9a9e8d654fc72bb38cad763acc4140bce02e23461b67e4b07af623a05043f6dd2f54bc2a780e16c1fb26c1fdb8f1035e734');
INSERT INTO public.uwm_last_pages VALUES ('board', 'http://site.invalid/board.html', '\x7801a5d4dd4ec2301407f07b9ea2ee5a1cdb9862529680179af815c584eb6e3db0c6d292f64cc4d7f14d7c328b8304484a2fbcdad6936ebf9d9dffe819d715ae97406a5cc8a243370722999a0f2350dddb7154d005202355cd8c051c460dceba03b78a022514777a0196c6ed4587969aafdd06265441eb645775671dcac507a924b3761819b08d441b1dae56cc7077df3a2b1e8594e4491bacc90353406692218d5d81d0e5ee1e4b232a888a9fef2cef9df77a3d1a2ff7cb567cb96a4a4ae046eb85231e9419e70ee104cf9f336df871750e0aa3620252822157c9a64c63f7023ef0a82c61bd15bf6ac649ad1b0b5e7272913e1e3db2f5e641ef54a082f5d16676e84d83de9786edb813340048a49ef95bdc4ffc2d4e82e45129d49c6b751a9d05d1cf6633837cdbe61ba92d90b2517326f5cadbea3ccdbdd39105e9f7824b87c710be1fc4df0ba9b6f22993efa4d288eeb379dde9f5c0eb0e4ff5b406e6d21998933ca87ed32b17803689779b50ba645bad00d12fcf2effd3f1b14bb54530a787e5725ffe174c1ab73f9db8fd8dfd0202149715');
INSERT INTO public.uwm_revisions VALUES (1, 'sources', '2026-12-26 12:42:40.155891+00');
INSERT INTO public.uwm_revisions VALUES (2, 'homes', '2026-12-26 12:42:41.714976+00');
INSERT INTO public.uwm_revisions VALUES (2, 'sources', '2026-12-26 12:42:41.714976+00');
INSERT INTO public.uwm_revisions VALUES (3, 'homes', '2026-12-26 12:42:41.917755+00');
INSERT INTO public.uwm_revisions VALUES (3, 'sources', '2026-12-26 12:42:41.917755+00');
INSERT INTO public.uwm_revisions VALUES (4, 'homes', '2026-12-26 12:42:42.074366+00');
INSERT INTO public.uwm_revisions VALUES (4, 'sources', '2026-12-26 12:42:42.074366+00');
INSERT INTO public.uwm_revisions VALUES (5, 'homes', '2026-12-26 12:42:55.525093+00');
INSERT INTO public.uwm_rows_homes VALUES ('f6ecaf8837b122e017134304', 2, NULL, 350000, 2, NULL, false, false, NULL, 'Mill South Lane flat', 'https://pinned.example/homes/1', NULL, 'Mill South Lane flat £350,000 2 bedrooms Oxford Seller 71', 71, false, 'pinned', '2026-12-26 12:42:41.714976+00', NULL, 'mill south lane flat', 'https://pinned.example/homes/1', NULL, 'mill south lane flat £350,000 2 bedrooms oxford seller 71', 'pinned');
INSERT INTO public.uwm_rows_homes VALUES ('8c2f11e5262a9be7ddbcf126', 2, NULL, 990000, 5, NULL, false, false, NULL, 'Abbey South Road house', 'https://pinned.example/homes/2', NULL, 'Abbey South Road house £990,000 5 bedrooms Witney Seller 72', 72, false, 'pinned', '2026-12-26 12:42:41.714976+00', NULL, 'abbey south road house', 'https://pinned.example/homes/2', NULL, 'abbey south road house £990,000 5 bedrooms witney seller 72', 'pinned');
INSERT INTO public.uwm_rows_homes VALUES ('a6e0d02926d592b16ab59d4e', 2, NULL, 410000, 1, NULL, false, false, NULL, 'Quay South Street loft', 'https://pinned.example/homes/3', NULL, 'Quay South Street loft £410,000 1 bedrooms Abingdon Seller 73', 73, false, 'pinned', '2026-12-26 12:42:41.714976+00', NULL, 'quay south street loft', 'https://pinned.example/homes/3', NULL, 'quay south street loft £410,000 1 bedrooms abingdon seller 73', 'pinned');
INSERT INTO public.uwm_rows_homes VALUES ('87d1952e3e1a6045b93ca2f7', 2, NULL, 525000, 3, NULL, false, false, NULL, 'Orchard South Close bungalow', 'https://pinned.example/homes/4', NULL, 'Orchard South Close bungalow £525,000 3 bedrooms Kidlington Seller 74', 74, false, 'pinned', '2026-12-26 12:42:41.714976+00', NULL, 'orchard south close bungalow', 'https://pinned.example/homes/4', NULL, 'orchard south close bungalow £525,000 3 bedrooms kidlington seller 74', 'pinned');
INSERT INTO public.uwm_rows_homes VALUES ('385dbcbf2726f7f812691d02', 2, NULL, 298000, 2, NULL, false, false, NULL, 'Kiln South Walk cottage', 'https://pinned.example/homes/5', NULL, 'Kiln South Walk cottage £298,000 2 bedrooms Wheatley Seller 75', 75, false, 'pinned', '2026-12-26 12:42:41.714976+00', NULL, 'kiln south walk cottage', 'https://pinned.example/homes/5', NULL, 'kiln south walk cottage £298,000 2 bedrooms wheatley seller 75', 'pinned');
INSERT INTO public.uwm_rows_homes VALUES ('790226d425b9144d32a4ce00', 2, NULL, 365000, 3, NULL, false, false, NULL, 'Tower South Hill maisonette', 'https://pinned.example/homes/6', NULL, 'Tower South Hill maisonette £365,000 3 bedrooms Bicester Seller 76', 76, false, 'pinned', '2026-12-26 12:42:41.714976+00', NULL, 'tower south hill maisonette', 'https://pinned.example/homes/6', NULL, 'tower south hill maisonette £365,000 3 bedrooms bicester seller 76', 'pinned');
INSERT INTO public.uwm_rows_homes VALUES ('21adcf7297b2d7dbd389dcde', 3, 5, 375000, 2, NULL, false, false, NULL, 'Mill Lane flat', 'https://agent.example/view?id=1', NULL, 'Mill Lane flat £375,000 2 bedrooms Oxford Seller 71', 71, false, 'agent', '2026-12-26 12:42:41.917755+00', NULL, 'mill lane flat', 'https://agent.example/view?id=1', NULL, 'mill lane flat £375,000 2 bedrooms oxford seller 71', 'agent');
INSERT INTO public.uwm_rows_homes VALUES ('758a6a685469dcf02a14004c', 3, NULL, 1.2, 5, NULL, false, false, NULL, 'Abbey Road house', 'https://agent.example/view?id=2', NULL, 'Abbey Road house £1.2M 5 bedrooms Witney Seller 72', 72, false, 'agent', '2026-12-26 12:42:41.917755+00', NULL, 'abbey road house', 'https://agent.example/view?id=2', NULL, 'abbey road house £1.2m 5 bedrooms witney seller 72', 'agent');
INSERT INTO public.uwm_rows_homes VALUES ('c74a153f57931e900891fe99', 3, NULL, 410000, 1, NULL, false, false, NULL, 'Quay Street loft', 'https://agent.example/view?id=3', NULL, 'Quay Street loft £410,000 1 bedrooms Abingdon Seller 73', 73, false, 'agent', '2026-12-26 12:42:41.917755+00', NULL, 'quay street loft', 'https://agent.example/view?id=3', NULL, 'quay street loft £410,000 1 bedrooms abingdon seller 73', 'agent');
INSERT INTO public.uwm_rows_homes VALUES ('dd9c6469024e80bed4ff66fe', 3, NULL, 525000, 3, NULL, false, false, NULL, 'Orchard Close bungalow', 'https://agent.example/view?id=4', NULL, 'Orchard Close bungalow £525,000 3 bedrooms Kidlington Seller 74', 74, false, 'agent', '2026-12-26 12:42:41.917755+00', NULL, 'orchard close bungalow', 'https://agent.example/view?id=4', NULL, 'orchard close bungalow £525,000 3 bedrooms kidlington seller 74', 'agent');
INSERT INTO public.uwm_rows_homes VALUES ('9d699f7c1be2f92049c05be4', 3, NULL, 298000, 2, NULL, false, false, NULL, 'Kiln Walk cottage', 'https://agent.example/view?id=5', NULL, 'Kiln Walk cottage £298,000 2 bedrooms Wheatley Seller 75', 75, false, 'agent', '2026-12-26 12:42:41.917755+00', NULL, 'kiln walk cottage', 'https://agent.example/view?id=5', NULL, 'kiln walk cottage £298,000 2 bedrooms wheatley seller 75', 'agent');
INSERT INTO public.uwm_rows_homes VALUES ('4facffc76e3cd3ab919d1078', 3, NULL, 365000, 3, NULL, false, false, NULL, 'Tower Hill maisonette', 'https://agent.example/view?id=6', NULL, 'Tower Hill maisonette £365,000 3 bedrooms Bicester Seller 76', 76, false, 'agent', '2026-12-26 12:42:41.917755+00', NULL, 'tower hill maisonette', 'https://agent.example/view?id=6', NULL, 'tower hill maisonette £365,000 3 bedrooms bicester seller 76', 'agent');
INSERT INTO public.uwm_rows_homes VALUES ('e89ae700b8df566e03fe30d5', 4, NULL, 350000, 2, NULL, false, false, NULL, 'Mill North Lane flat', NULL, NULL, 'Mill North Lane flat £350,000 2 bedrooms Oxford Seller 71', 71, false, 'board', '2026-12-26 12:42:42.074366+00', NULL, 'mill north lane flat', NULL, NULL, 'mill north lane flat £350,000 2 bedrooms oxford seller 71', 'board');
INSERT INTO public.uwm_rows_homes VALUES ('0beac611feb457889e50c846', 4, NULL, 1.2, 5, NULL, false, false, NULL, 'Abbey North Road house', NULL, NULL, 'Abbey North Road house £1.2M 5 bedrooms Witney Seller 72', 72, false, 'board', '2026-12-26 12:42:42.074366+00', NULL, 'abbey north road house', NULL, NULL, 'abbey north road house £1.2m 5 bedrooms witney seller 72', 'board');
INSERT INTO public.uwm_rows_homes VALUES ('102ff96cc8cdc0b4e6dd1041', 4, NULL, 410000, 1, NULL, false, false, NULL, 'Quay North Street loft', NULL, NULL, 'Quay North Street loft £410,000 1 bedrooms Abingdon Seller 73', 73, false, 'board', '2026-12-26 12:42:42.074366+00', NULL, 'quay north street loft', NULL, NULL, 'quay north street loft £410,000 1 bedrooms abingdon seller 73', 'board');
INSERT INTO public.uwm_rows_homes VALUES ('81e3ec08b404f1d474219968', 4, NULL, 525000, 3, NULL, false, false, NULL, 'Orchard North Close bungalow', NULL, NULL, 'Orchard North Close bungalow £525,000 3 bedrooms Kidlington Seller 74', 74, false, 'board', '2026-12-26 12:42:42.074366+00', NULL, 'orchard north close bungalow', NULL, NULL, 'orchard north close bungalow £525,000 3 bedrooms kidlington seller 74', 'board');
INSERT INTO public.uwm_rows_homes VALUES ('222cd6b63774313f9f98b503', 4, NULL, 298000, 2, NULL, false, false, NULL, 'Kiln North Walk cottage', NULL, NULL, 'Kiln North Walk cottage £298,000 2 bedrooms Wheatley Seller 75', 75, false, 'board', '2026-12-26 12:42:42.074366+00', NULL, 'kiln north walk cottage', NULL, NULL, 'kiln north walk cottage £298,000 2 bedrooms wheatley seller 75', 'board');
INSERT INTO public.uwm_rows_homes VALUES ('2fcd1b9548596d52359b358e', 4, NULL, 365000, 3, NULL, false, false, NULL, 'Tower North Hill maisonette', NULL, NULL, 'Tower North Hill maisonette £365,000 3 bedrooms Bicester Seller 76', 76, false, 'board', '2026-12-26 12:42:42.074366+00', NULL, 'tower north hill maisonette', NULL, NULL, 'tower north hill maisonette £365,000 3 bedrooms bicester seller 76', 'board');
INSERT INTO public.uwm_rows_homes VALUES ('21adcf7297b2d7dbd389dcde', 5, NULL, 350000, 2, NULL, false, false, NULL, 'Mill Lane flat', 'https://agent.example/view?id=1', NULL, 'Mill Lane flat £350,000 2 bedrooms Oxford Seller 71', 71, false, 'agent', '2026-12-26 12:42:41.917755+00', NULL, 'mill lane flat', 'https://agent.example/view?id=1', NULL, 'mill lane flat £350,000 2 bedrooms oxford seller 71', 'agent');
INSERT INTO public.uwm_rows_sources VALUES ('e06bf12d418488791c86fbde', 1, 3, 'agent', 'new', NULL, 0, 'homes', 'http://site.invalid/agent.html', NULL, '2026-12-26 12:42:40.155891+00', 'agent', 'new', NULL, 'homes', 'http://site.invalid/agent.html');
INSERT INTO public.uwm_rows_sources VALUES ('e88e8f013b4fa2885b81827c', 1, 4, 'board', 'new', NULL, 0, 'homes', 'http://site.invalid/board.html', NULL, '2026-12-26 12:42:40.155891+00', 'board', 'new', NULL, 'homes', 'http://site.invalid/board.html');
INSERT INTO public.uwm_rows_sources VALUES ('1ae2e11fcf5854caac9792be', 1, 2, 'pinned', 'new', NULL, 0, 'homes', 'http://site.invalid/pinned.html', NULL, '2026-12-26 12:42:40.155891+00', 'pinned', 'new', NULL, 'homes', 'http://site.invalid/pinned.html');
INSERT INTO public.uwm_rows_sources VALUES ('1ae2e11fcf5854caac9792be', 2, NULL, 'pinned', 'ok', NULL, 6, 'homes', 'http://site.invalid/pinned.html', NULL, '2026-12-26 12:42:40.155891+00', 'pinned', 'ok', NULL, 'homes', 'http://site.invalid/pinned.html');
INSERT INTO public.uwm_rows_sources VALUES ('e06bf12d418488791c86fbde', 3, NULL, 'agent', 'ok', NULL, 6, 'homes', 'http://site.invalid/agent.html', 1, '2026-12-26 12:42:40.155891+00', 'agent', 'ok', NULL, 'homes', 'http://site.invalid/agent.html');
INSERT INTO public.uwm_rows_sources VALUES ('e88e8f013b4fa2885b81827c', 4, NULL, 'board', 'ok', NULL, 6, 'homes', 'http://site.invalid/board.html', 1, '2026-12-26 12:42:40.155891+00', 'board', 'ok', NULL, 'homes', 'http://site.invalid/board.html');
INSERT INTO public.uwm_subscriptions VALUES ('3789f8cd3df82e53ed799458', 'ann@localhost', 'homes', '(kappa (?t ?p ?b ?s) (homes ?p ?b :title ?t :seller ?s))', '{"peer": "ann@localhost/32ecbd64-4aee-497a-93f9-129142e8bbca", "encoding": "spade", "echo": {"conversation-id": "homes", "in-reply-to": "rddd39bee8b4343468a19a2799e6573fd"}, "spade_thread": "", "xmpp_thread": ""}', 4);
INSERT INTO public.uwm_visits VALUES ('pinned', '2026-12-26 12:42:54.668836+00', '2026-12-26 12:42:55.495927+00', '2026-12-26 12:42:54.668836+00', NULL, '{"per_view": [], "shared": []}');
INSERT INTO public.uwm_visits VALUES ('agent', '2026-12-26 12:42:54.540281+00', '2026-12-26 12:42:55.525093+00', '2026-12-26 12:42:54.540281+00', NULL, '{"per_view": [], "shared": []}');
INSERT INTO public.uwm_visits VALUES ('board', '2026-12-26 12:42:54.540329+00', '2026-12-26 12:42:55.433105+00', '2026-12-26 12:42:54.540329+00', NULL, '{"per_view": [], "shared": []}');
INSERT INTO public.uwm_wrappers VALUES ('agent', 1, '%uwm 1
%record Record
%field price = p.price, anywhere
%field beds = p.size, anywhere
%field pcode = anywhere
%field area = anywhere
%field title = h3 a, anywhere
%field link = h3 a, anywhere
%field image = anywhere
%field seller = p.agent, anywhere
%usual price beds title link seller
Page   -> any List Page | any
List   -> div_class(results) Items /div
Items  -> any Record Items | any
Record -> div_class(card) any a_href any /a any /div
', 'the source''s first records', '2026-12-26 12:42:41.917755+00');
INSERT INTO public.uwm_wrappers VALUES ('board', 1, '%uwm 1
%record Record
%field price = p.price, anywhere
%field beds = p.size, anywhere
%field pcode = anywhere
%field area = anywhere
%field title = h3, anywhere
%field link = anywhere
%field image = anywhere
%field seller = p.agent, anywhere
%usual price beds title seller
Page   -> any List Page | any
List   -> div_class(results) Items /div
Items  -> any Record Items | any
Record -> div_class(card) node node any /div
', 'the source''s first records', '2026-12-26 12:42:42.074366+00');
ALTER TABLE ONLY public.uwm_absences
    ADD CONSTRAINT uwm_absences_pkey PRIMARY KEY (source, record);
ALTER TABLE ONLY public.uwm_attributes
    ADD CONSTRAINT uwm_attributes_pkey PRIMARY KEY (relation, name);
ALTER TABLE ONLY public.uwm_cached_pages
    ADD CONSTRAINT uwm_cached_pages_pkey PRIMARY KEY (source, address);
ALTER TABLE ONLY public.uwm_cursors
    ADD CONSTRAINT uwm_cursors_pkey PRIMARY KEY (relation, target);
ALTER TABLE ONLY public.uwm_format
    ADD CONSTRAINT uwm_format_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.uwm_head
    ADD CONSTRAINT uwm_head_pkey PRIMARY KEY (store_id);
ALTER TABLE ONLY public.uwm_last_pages
    ADD CONSTRAINT uwm_last_pages_pkey PRIMARY KEY (source);
ALTER TABLE ONLY public.uwm_revisions
    ADD CONSTRAINT uwm_revisions_pkey PRIMARY KEY (revision, relation);
ALTER TABLE ONLY public.uwm_seen_addresses
    ADD CONSTRAINT uwm_seen_addresses_pkey PRIMARY KEY (source, address);
ALTER TABLE ONLY public.uwm_shared_identities
    ADD CONSTRAINT uwm_shared_identities_pkey PRIMARY KEY (relation, record);
ALTER TABLE ONLY public.uwm_subscriptions
    ADD CONSTRAINT uwm_subscriptions_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.uwm_visits
    ADD CONSTRAINT uwm_visits_pkey PRIMARY KEY (source);
ALTER TABLE ONLY public.uwm_wrappers
    ADD CONSTRAINT uwm_wrappers_pkey PRIMARY KEY (source, version);
CREATE INDEX uwm_crawls_by_source ON public.uwm_crawls USING btree (source, finished);
CREATE INDEX uwm_index_021e049a_began ON public.uwm_rows_homes USING btree (_began);
CREATE INDEX uwm_index_021e049a_ended ON public.uwm_rows_homes USING btree (_ended) WHERE (_ended IS NOT NULL);
CREATE INDEX uwm_index_021e049a_record ON public.uwm_rows_homes USING btree (_record);
CREATE INDEX uwm_index_021e049a_source ON public.uwm_rows_homes USING btree (source) WHERE (_ended IS NULL);
CREATE INDEX uwm_index_253ea039_began ON public.uwm_rows_articles USING btree (_began);
CREATE INDEX uwm_index_253ea039_ended ON public.uwm_rows_articles USING btree (_ended) WHERE (_ended IS NOT NULL);
CREATE INDEX uwm_index_253ea039_record ON public.uwm_rows_articles USING btree (_record);
CREATE INDEX uwm_index_253ea039_source ON public.uwm_rows_articles USING btree (source) WHERE (_ended IS NULL);
CREATE INDEX uwm_index_d31dc395_began ON public.uwm_rows_sources USING btree (_began);
CREATE INDEX uwm_index_d31dc395_ended ON public.uwm_rows_sources USING btree (_ended) WHERE (_ended IS NOT NULL);
CREATE INDEX uwm_index_d31dc395_record ON public.uwm_rows_sources USING btree (_record);
CREATE INDEX uwm_index_d31dc395_source ON public.uwm_rows_sources USING btree (source) WHERE (_ended IS NULL);
