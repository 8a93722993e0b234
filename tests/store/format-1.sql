-- A SQLite store of format 1. Every later release must open it as it stands. Never edit it.
BEGIN TRANSACTION;
CREATE TABLE uwm_absences (
	source TEXT NOT NULL, 
	record TEXT NOT NULL, 
	last_seen DATETIME NOT NULL, 
	misses INTEGER NOT NULL, 
	PRIMARY KEY (source, record)
);
INSERT INTO "uwm_absences" VALUES('north','3813d0e8b09f8412d08bd35c','2026-12-25 21:59:43.737043',1);
CREATE TABLE uwm_attributes (
	relation TEXT NOT NULL, 
	name TEXT NOT NULL, 
	datatype TEXT NOT NULL, 
	PRIMARY KEY (relation, name)
);
INSERT INTO "uwm_attributes" VALUES('flats','title','title');
INSERT INTO "uwm_attributes" VALUES('flats','price','number');
INSERT INTO "uwm_attributes" VALUES('flats','garden','boolean');
INSERT INTO "uwm_attributes" VALUES('flats','listed','date');
INSERT INTO "uwm_attributes" VALUES('flats','image','image');
INSERT INTO "uwm_attributes" VALUES('flats','text','text');
INSERT INTO "uwm_attributes" VALUES('flats','source','string');
INSERT INTO "uwm_attributes" VALUES('flats','link','link');
INSERT INTO "uwm_attributes" VALUES('flats','first_seen','date');
INSERT INTO "uwm_attributes" VALUES('articles','link','link');
INSERT INTO "uwm_attributes" VALUES('articles','title','title');
INSERT INTO "uwm_attributes" VALUES('articles','lead','string');
INSERT INTO "uwm_attributes" VALUES('articles','text','text');
INSERT INTO "uwm_attributes" VALUES('articles','published','date');
INSERT INTO "uwm_attributes" VALUES('articles','authors','string');
INSERT INTO "uwm_attributes" VALUES('articles','image','image');
INSERT INTO "uwm_attributes" VALUES('articles','language','string');
INSERT INTO "uwm_attributes" VALUES('articles','source','string');
INSERT INTO "uwm_attributes" VALUES('articles','first_seen','date');
INSERT INTO "uwm_attributes" VALUES('sources','source','string');
INSERT INTO "uwm_attributes" VALUES('sources','state','string');
INSERT INTO "uwm_attributes" VALUES('sources','reason','string');
INSERT INTO "uwm_attributes" VALUES('sources','records','number');
INSERT INTO "uwm_attributes" VALUES('sources','relation','string');
INSERT INTO "uwm_attributes" VALUES('sources','link','link');
INSERT INTO "uwm_attributes" VALUES('sources','wrapper_version','number');
INSERT INTO "uwm_attributes" VALUES('sources','first_seen','date');
CREATE TABLE uwm_cached_pages (
	source TEXT NOT NULL, 
	address TEXT NOT NULL, 
	body BLOB NOT NULL, 
	etag TEXT, 
	last_modified TEXT, 
	encoding TEXT, 
	PRIMARY KEY (source, address)
);
CREATE TABLE uwm_crawls (
	source TEXT NOT NULL, 
	started DATETIME NOT NULL, 
	finished DATETIME NOT NULL, 
	state TEXT NOT NULL, 
	pages BIGINT NOT NULL, 
	records BIGINT NOT NULL, 
	added BIGINT NOT NULL, 
	changed BIGINT NOT NULL, 
	removed BIGINT NOT NULL, 
	reason TEXT
);
INSERT INTO "uwm_crawls" VALUES('north','2026-12-25 21:59:43.737043','2026-12-25 21:59:43.737393','ok',0,3,3,0,0,NULL);
INSERT INTO "uwm_crawls" VALUES('north','2026-12-25 21:59:43.759931','2026-12-25 21:59:43.760057','ok',0,3,0,1,0,NULL);
CREATE TABLE uwm_cursors (
	relation TEXT NOT NULL, 
	target TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	notes JSON NOT NULL, 
	PRIMARY KEY (relation, target)
);
CREATE TABLE uwm_delivery (
	through BIGINT NOT NULL
);
INSERT INTO "uwm_delivery" VALUES(0);
CREATE TABLE uwm_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT uwm_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "uwm_format" VALUES('0001');
CREATE TABLE uwm_head (
	store_id TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	oldest_revision BIGINT NOT NULL, 
	PRIMARY KEY (store_id)
);
INSERT INTO "uwm_head" VALUES('c8236f38-fce2-4bb9-8105-69733a4476a4',5,0);
CREATE TABLE uwm_last_pages (
	source TEXT NOT NULL, 
	url TEXT NOT NULL, 
	html BLOB NOT NULL, 
	PRIMARY KEY (source)
);
INSERT INTO "uwm_last_pages" VALUES('north','https://north.example/',X'780195D14D6EC2301005E0AB8C7C81FC80D48DB1D4D22542FD597539242FC4AA89237B02E23CBD494FD649A596EE28DBB19EFD799E6DFD919AC039AF4C429E8264E3EC9F61C3A9D5495F3BCBD427742B537481A5A8CAB234EE21F97D2F94656A7D2416AAE87EB7C3995E22B7B660678B399A471E7E9E19936F60DCE7475D96B6984F9C1DDD16A770A691FD20D0E0A84155FC9B5219F73C79081DD8E7384004B3A6260536EFB4E10157357717CD3AC40C9248D283923F22DD4EAA8DDB70DA833A3E78FD5B1F27BD53510B5AF32E805E2501728D552D2FACADAE788FA1395307E4DB490B25C54E66C4921EA19DBC69BDD7047575113C413271029D109A7800F548BAD9DFBABE4BFB02DA3EC474');
CREATE TABLE uwm_revisions (
	revision BIGINT NOT NULL, 
	relation TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	PRIMARY KEY (revision, relation)
);
INSERT INTO "uwm_revisions" VALUES(1,'sources','2026-12-25 21:59:43.698907');
INSERT INTO "uwm_revisions" VALUES(2,'flats','2026-12-25 21:59:43.737393');
INSERT INTO "uwm_revisions" VALUES(2,'sources','2026-12-25 21:59:43.737393');
INSERT INTO "uwm_revisions" VALUES(3,'flats','2026-12-25 21:59:43.760057');
INSERT INTO "uwm_revisions" VALUES(4,'flats','2026-12-25 21:59:43.772147');
INSERT INTO "uwm_revisions" VALUES(5,'articles','2026-12-25 21:59:43.790654');
INSERT INTO "uwm_revisions" VALUES(5,'sources','2026-12-25 21:59:43.790654');
CREATE TABLE uwm_rows_articles (
	_record TEXT NOT NULL, 
	_began BIGINT NOT NULL, 
	_ended BIGINT, 
	link TEXT, 
	title TEXT, 
	lead TEXT, 
	text TEXT, 
	published DATETIME, 
	authors TEXT, 
	image TEXT, 
	language TEXT, 
	source TEXT, 
	first_seen DATETIME, 
	_folded_link TEXT, 
	_folded_title TEXT, 
	_folded_lead TEXT, 
	_folded_text TEXT, 
	_folded_authors TEXT, 
	_folded_image TEXT, 
	_folded_language TEXT, 
	_folded_source TEXT
);
INSERT INTO "uwm_rows_articles" VALUES('1105c8bbaf0effe423848144',5,NULL,'https://p.example/a','Rents',NULL,'Up.',NULL,NULL,NULL,NULL,'paper','2026-12-25 21:59:43.790654','https://p.example/a','rents',NULL,'up.',NULL,NULL,NULL,'paper');
CREATE TABLE uwm_rows_flats (
	_record TEXT NOT NULL, 
	_began BIGINT NOT NULL, 
	_ended BIGINT, 
	title TEXT, 
	price DOUBLE, 
	garden BOOLEAN, 
	listed DATETIME, 
	image TEXT, 
	text TEXT, 
	source TEXT, 
	link TEXT, 
	first_seen DATETIME, 
	_folded_title TEXT, 
	_folded_image TEXT, 
	_folded_text TEXT, 
	_folded_source TEXT, 
	_folded_link TEXT
);
INSERT INTO "uwm_rows_flats" VALUES('6e772c086f39386c877b824b',2,3,'Flat 1',10.0,1,'2026-05-01 00:00:00.000000',NULL,NULL,'north','https://north.example/flats/1','2026-12-25 21:59:43.737393','flat 1',NULL,NULL,'north','https://north.example/flats/1');
INSERT INTO "uwm_rows_flats" VALUES('fc644ff2de4689cc62a5bf7c',2,NULL,'Flat 2',102.0,NULL,NULL,NULL,NULL,'north','https://north.example/flats/2?id=Ö','2026-12-25 21:59:43.737393','flat 2',NULL,NULL,'north','https://north.example/flats/2?id=ö');
INSERT INTO "uwm_rows_flats" VALUES('3813d0e8b09f8412d08bd35c',2,NULL,'Flat 3',103.0,NULL,NULL,NULL,NULL,'north','https://north.example/flats/3','2026-12-25 21:59:43.737393','flat 3',NULL,NULL,'north','https://north.example/flats/3');
INSERT INTO "uwm_rows_flats" VALUES('6e772c086f39386c877b824b',3,NULL,'Flat 1',20.0,1,'2026-05-01 00:00:00.000000',NULL,NULL,'north','https://north.example/flats/1','2026-12-25 21:59:43.737393','flat 1',NULL,NULL,'north','https://north.example/flats/1');
INSERT INTO "uwm_rows_flats" VALUES('146c8f5dc91f30bffe014a0c',4,NULL,'Flat 9',109.0,NULL,NULL,NULL,NULL,'load','https://north.example/flats/9','2026-12-25 21:59:43.772147','flat 9',NULL,NULL,'load','https://north.example/flats/9');
CREATE TABLE uwm_rows_sources (
	_record TEXT NOT NULL, 
	_began BIGINT NOT NULL, 
	_ended BIGINT, 
	source TEXT, 
	state TEXT, 
	reason TEXT, 
	records DOUBLE, 
	relation TEXT, 
	link TEXT, 
	wrapper_version DOUBLE, 
	first_seen DATETIME, 
	_folded_source TEXT, 
	_folded_state TEXT, 
	_folded_reason TEXT, 
	_folded_relation TEXT, 
	_folded_link TEXT
);
INSERT INTO "uwm_rows_sources" VALUES('258a028ad7d7bf2ad5317d40',1,2,'north','new',NULL,0.0,'flats','https://north.example/',NULL,'2026-12-25 21:59:43.698907','north','new',NULL,'flats','https://north.example/');
INSERT INTO "uwm_rows_sources" VALUES('5292909c356005ab46fbf82c',1,NULL,'south','new',NULL,0.0,'flats','https://south.example/',NULL,'2026-12-25 21:59:43.698907','south','new',NULL,'flats','https://south.example/');
INSERT INTO "uwm_rows_sources" VALUES('5e8e5ba8d9112d4b8938e647',1,5,'paper','new',NULL,0.0,'articles','https://p.example/',NULL,'2026-12-25 21:59:43.698907','paper','new',NULL,'articles','https://p.example/');
INSERT INTO "uwm_rows_sources" VALUES('258a028ad7d7bf2ad5317d40',2,NULL,'north','ok',NULL,3.0,'flats','https://north.example/',1.0,'2026-12-25 21:59:43.698907','north','ok',NULL,'flats','https://north.example/');
INSERT INTO "uwm_rows_sources" VALUES('5e8e5ba8d9112d4b8938e647',5,NULL,'paper','new',NULL,1.0,'articles','https://p.example/',NULL,'2026-12-25 21:59:43.698907','paper','new',NULL,'articles','https://p.example/');
CREATE TABLE uwm_seen_addresses (
	source TEXT NOT NULL, 
	address TEXT NOT NULL, 
	stamp TEXT, 
	PRIMARY KEY (source, address)
)
 WITHOUT ROWID

;
INSERT INTO "uwm_seen_addresses" VALUES('paper','aa18f0657ca1102a6f09891a','[1,{"verdict":"article"}]');
CREATE TABLE uwm_shared_identities (
	relation TEXT NOT NULL, 
	record TEXT NOT NULL, 
	PRIMARY KEY (relation, record)
);
CREATE TABLE uwm_subscriptions (
	"key" TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	id TEXT NOT NULL, 
	"query" TEXT NOT NULL, 
	reply JSON NOT NULL, 
	revision BIGINT, 
	PRIMARY KEY ("key")
);
INSERT INTO "uwm_subscriptions" VALUES('0cfdd303d07384fc392d38f4','ann@localhost','cheap','(setofall ?p (flats :price ?p))','{"peer": "ann@localhost/desk", "encoding": "spade", "echo": {"conversation-id": "cheap"}, "spade_thread": "", "xmpp_thread": ""}',2);
CREATE TABLE uwm_visits (
	source TEXT NOT NULL, 
	last_attempt DATETIME, 
	last_success DATETIME, 
	last_compared DATETIME, 
	not_before DATETIME, 
	choices JSON, 
	PRIMARY KEY (source)
);
INSERT INTO "uwm_visits" VALUES('north','2026-12-25 21:59:43.759931','2026-12-25 21:59:43.760057','2026-12-25 21:59:43.759931',NULL,'{"per_view": [], "shared": []}');
CREATE TABLE uwm_wrappers (
	source TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	created DATETIME NOT NULL, 
	PRIMARY KEY (source, version)
);
INSERT INTO "uwm_wrappers" VALUES('north',1,'%uwm 1
%record Record
%field title = h2 a, anywhere
%field price = span.price, anywhere
%field listed = anywhere
%field image = anywhere
%usual title price

Page   -> any List Page | any
List   -> div_class(results) Items /div
Items  -> any Record Items | any
Record -> div_class(card) any a_href any /a any /div
','the source''s first records','2026-12-25 21:59:43.737393');
CREATE INDEX uwm_crawls_by_source ON uwm_crawls (source, finished);
CREATE INDEX uwm_index_043d6f9d_ended ON uwm_rows_flats (_ended) WHERE _ended IS NOT NULL;
CREATE INDEX uwm_index_043d6f9d_began ON uwm_rows_flats (_began);
CREATE INDEX uwm_index_043d6f9d_record ON uwm_rows_flats (_record);
CREATE INDEX uwm_index_043d6f9d_source ON uwm_rows_flats (source) WHERE _ended IS NULL;
CREATE VIEW "flats" AS SELECT uwm_rows_flats.title, uwm_rows_flats.price, uwm_rows_flats.garden, uwm_rows_flats.listed, uwm_rows_flats.image, uwm_rows_flats.text, uwm_rows_flats.source, uwm_rows_flats.link, uwm_rows_flats.first_seen 
FROM uwm_rows_flats 
WHERE uwm_rows_flats._ended IS NULL;
CREATE INDEX uwm_index_253ea039_began ON uwm_rows_articles (_began);
CREATE INDEX uwm_index_253ea039_record ON uwm_rows_articles (_record);
CREATE INDEX uwm_index_253ea039_ended ON uwm_rows_articles (_ended) WHERE _ended IS NOT NULL;
CREATE INDEX uwm_index_253ea039_source ON uwm_rows_articles (source) WHERE _ended IS NULL;
CREATE VIEW "articles" AS SELECT uwm_rows_articles.link, uwm_rows_articles.title, uwm_rows_articles.lead, uwm_rows_articles.text, uwm_rows_articles.published, uwm_rows_articles.authors, uwm_rows_articles.image, uwm_rows_articles.language, uwm_rows_articles.source, uwm_rows_articles.first_seen 
FROM uwm_rows_articles 
WHERE uwm_rows_articles._ended IS NULL;
CREATE INDEX uwm_index_d31dc395_ended ON uwm_rows_sources (_ended) WHERE _ended IS NOT NULL;
CREATE INDEX uwm_index_d31dc395_began ON uwm_rows_sources (_began);
CREATE INDEX uwm_index_d31dc395_record ON uwm_rows_sources (_record);
CREATE INDEX uwm_index_d31dc395_source ON uwm_rows_sources (source) WHERE _ended IS NULL;
CREATE VIEW "sources" AS SELECT uwm_rows_sources.source, uwm_rows_sources.state, uwm_rows_sources.reason, uwm_rows_sources.records, uwm_rows_sources.relation, uwm_rows_sources.link, uwm_rows_sources.wrapper_version, uwm_rows_sources.first_seen 
FROM uwm_rows_sources 
WHERE uwm_rows_sources._ended IS NULL;
COMMIT;
