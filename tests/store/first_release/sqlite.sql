BEGIN TRANSACTION;
CREATE TABLE uwm_absences (
	source TEXT NOT NULL, 
	record TEXT NOT NULL, 
	last_seen DATETIME NOT NULL, 
	misses INTEGER NOT NULL, 
	PRIMARY KEY (source, record)
);
CREATE TABLE uwm_attributes (
	relation TEXT NOT NULL, 
	name TEXT NOT NULL, 
	datatype TEXT NOT NULL, 
	PRIMARY KEY (relation, name)
);
INSERT INTO "uwm_attributes" VALUES('homes','price','number');
INSERT INTO "uwm_attributes" VALUES('homes','beds','number');
INSERT INTO "uwm_attributes" VALUES('homes','pcode','string');
INSERT INTO "uwm_attributes" VALUES('homes','garden','boolean');
INSERT INTO "uwm_attributes" VALUES('homes','parking','boolean');
INSERT INTO "uwm_attributes" VALUES('homes','area','number');
INSERT INTO "uwm_attributes" VALUES('homes','title','title');
INSERT INTO "uwm_attributes" VALUES('homes','link','link');
INSERT INTO "uwm_attributes" VALUES('homes','image','image');
INSERT INTO "uwm_attributes" VALUES('homes','text','text');
INSERT INTO "uwm_attributes" VALUES('homes','seller','number');
INSERT INTO "uwm_attributes" VALUES('homes','valid_from','boolean');
INSERT INTO "uwm_attributes" VALUES('homes','source','string');
INSERT INTO "uwm_attributes" VALUES('homes','first_seen','date');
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
INSERT INTO "uwm_crawls" VALUES('pinned','2026-12-26 12:42:40.253049','2026-12-26 12:42:41.714976','ok',1,6,6,0,0,NULL);
INSERT INTO "uwm_crawls" VALUES('agent','2026-12-26 12:42:40.252892','2026-12-26 12:42:41.917755','ok',1,6,6,0,0,NULL);
INSERT INTO "uwm_crawls" VALUES('board','2026-12-26 12:42:40.253003','2026-12-26 12:42:42.074366','ok',1,6,6,0,0,NULL);
INSERT INTO "uwm_crawls" VALUES('board','2026-12-26 12:42:54.540329','2026-12-26 12:42:55.433105','ok',1,6,0,0,0,NULL);
INSERT INTO "uwm_crawls" VALUES('pinned','2026-12-26 12:42:54.668836','2026-12-26 12:42:55.495927','ok',1,6,0,0,0,NULL);
INSERT INTO "uwm_crawls" VALUES('agent','2026-12-26 12:42:54.540281','2026-12-26 12:42:55.525093','ok',1,6,0,1,0,NULL);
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
INSERT INTO "uwm_delivery" VALUES(4);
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
INSERT INTO "uwm_head" VALUES('fa652d58-99e8-4688-9174-0de2c8d498af',5,0);
CREATE TABLE uwm_last_pages (
	source TEXT NOT NULL, 
	url TEXT NOT NULL, 
	html BLOB NOT NULL, 
	PRIMARY KEY (source)
);
INSERT INTO "uwm_last_pages" VALUES('pinned','http://site.invalid/pinned.html',X'7801ADD4D16EDB201406E0FB3C05E37A1DB11D67CD4490DA5DAC52374D5D26E51A9B638386C182E3B5D9EBEC4DF664234B22B593625F3457B63932F089C3CFDF285FE3AE07A2B1B362C6F70F62A56BD714DCD5A75B2A78072849AD6588806B3A6073759D46D1A00571E73B889C1D3E66BCF26A977E90C609AEB35335BDCDB8323F496D658C6B1A200E16237D395ACBA0D2BCBA105C121DA059538DD8C70F8CF5C63950EFE04976BD05A6F78BB28C8A2FC65AB2F1036AF2593A208D95C899149CA55908EF4F0BF6C1D440C59FDF45397F3B9FCF39EB9F97A3F995AA39A94005EFBBE47951964AA51DA7ED7E7D6A7C50FF575B7048C506AC8540DE67FB326749FB3A5D4EC54D55C1EEC8FBE6A522DA0F11467DABD5795F39E9DB1A74B01BF7E517F215543C0CF2C4DB600040627D337E7E8BECBC2F9BF4DD54C6B5CABB71617121E122354CD85F1B753CC38FD64720D5E05A69FDE3E839967979B64F8B49E7BD513649714ABAB890B4A4E2DE5877646EA5FD416A8F28DBF166CD57D76791D39771AB41A6049A68D7F242C42515DFFD63BAE087B4B9DB074F8AB9E81D208E338BE56BCEF23625574408E33DBB7CCEFC173E9C1D52981D72FD2F5EA3F32A');
INSERT INTO "uwm_last_pages" VALUES('agent','http://site.invalid/agent.html',X'7801AD94C16E9C301086EFFB14AECF4DBCC0B24D2BE32AE9A191D2A86A5369CF060F8B5563237BC886BE4EDFA44F169355D464A58543F604F897EDF9987F7EFE4EB90A870E4883AD110B3E3E8891765B50B0675FAFA8E02DA02455237D002C688FF5D9455C458D06C4B56B2170B6FF58F0D2A9216E90DA0ADE24CF6A7C5B70A5EF4965640805F5107A8381BE5EADA457F1DC26135C92C6435DD006B10B9F18935BB0780E0FB2ED0CB07B0DBBCF5A150915B7DA18F24D5A20B591C899149CC50308EF9EEFEABCAE808A7F7FB37CF97EB95C72D6BD9483FE13D59494A0BC736D4479254BA562B1B1D2EF0FB5F3EA501DCBA2E20E8C014F3E24A3CC59047D23584AC56559C2407E3AA948E3FA009368C9797A7B50DA9E2B9FE5DA68B4301C6C7EFADDFFB9D253716554FCE8E540EED0032031AE9E6ED92A39DEB26416EDB2D476AB9C9D86CB4E05B78A26F1E39428F2C5B800A4ECED561AB79B6C5D9EE6475D99CD22DE68652224CE41AE4E05995371A38D251B697E93CA2146AB4CF2A51F2F8EF2CD4FDDA601195366C69FF9A9E8D654FC72BB38CAD763ACC4140BCE02E23461B67E4B07AF623A05043F6DD2F54BC2A780E16C1FB26C1FDB8F1035E734');
INSERT INTO "uwm_last_pages" VALUES('board','http://site.invalid/board.html',X'7801A5D4DD4EC2301407F07B9EA2EE5A1CDB9862529680179AF815C584EB6E3DB0C6D292F64CC4D7F14D7C328B8304484A2FBCDAD6936EBF9D9DFFE819D715AE97406A5CC8A243370722999A0F2350DDDB7154D005202355CD8C051C460DCEBA03B78A022514777A0196C6ED4587969AAFDD06265441EB645775671DCAC507A924B3761819B08D441B1DAE56CC7077DF3A2B1E8594E4491BACC90353406692218D5D81D0E5EE1E4B232A888A9FEF2CEF9DF77A3D1A2FF7CB567CB96A4A4AE046EB85231E9419E70EE104CF9F336DF871750E0AA3620252822157C9A64C63F7023EF0A82C61BD15BF6AC649AD1B0B5E7272913E1E3DB2F5E641EF54A082F5D16676E84D83DE9786EDB813340048A49EF95BDC4FFC2D4E82E45129D49C6B751A9D05D1CF6633837CDBE61BA92D90B2517326F5CADBEA3CCDBDD39105E9F7824B87C710BE1FC4DF0BA9B6F22993EFA4D288EEB379DDE9F5C0EB0E4FF5B406E6D21998933CA87ED32B17803689779B50BA645BAD00D12FCF2EFFD3F1B14BB54530A787E5725FFE174C1AB73F9DB8FD8DFD0202149715');
CREATE TABLE uwm_revisions (
	revision BIGINT NOT NULL, 
	relation TEXT NOT NULL, 
	time DATETIME NOT NULL, 
	PRIMARY KEY (revision, relation)
);
INSERT INTO "uwm_revisions" VALUES(1,'sources','2026-12-26 12:42:40.155891');
INSERT INTO "uwm_revisions" VALUES(2,'homes','2026-12-26 12:42:41.714976');
INSERT INTO "uwm_revisions" VALUES(2,'sources','2026-12-26 12:42:41.714976');
INSERT INTO "uwm_revisions" VALUES(3,'homes','2026-12-26 12:42:41.917755');
INSERT INTO "uwm_revisions" VALUES(3,'sources','2026-12-26 12:42:41.917755');
INSERT INTO "uwm_revisions" VALUES(4,'homes','2026-12-26 12:42:42.074366');
INSERT INTO "uwm_revisions" VALUES(4,'sources','2026-12-26 12:42:42.074366');
INSERT INTO "uwm_revisions" VALUES(5,'homes','2026-12-26 12:42:55.525093');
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
CREATE TABLE uwm_rows_homes (
	_record TEXT NOT NULL, 
	_began BIGINT NOT NULL, 
	_ended BIGINT, 
	price DOUBLE, 
	beds DOUBLE, 
	pcode TEXT, 
	garden BOOLEAN, 
	parking BOOLEAN, 
	area DOUBLE, 
	title TEXT, 
	link TEXT, 
	image TEXT, 
	text TEXT, 
	seller DOUBLE, 
	valid_from BOOLEAN, 
	source TEXT, 
	first_seen DATETIME, 
	_folded_pcode TEXT, 
	_folded_title TEXT, 
	_folded_link TEXT, 
	_folded_image TEXT, 
	_folded_text TEXT, 
	_folded_source TEXT
);
INSERT INTO "uwm_rows_homes" VALUES('f6ecaf8837b122e017134304',2,NULL,350000.0,2.0,NULL,0,0,NULL,'Mill South Lane flat','https://pinned.example/homes/1',NULL,'Mill South Lane flat £350,000 2 bedrooms Oxford Seller 71',71.0,0,'pinned','2026-12-26 12:42:41.714976',NULL,'mill south lane flat','https://pinned.example/homes/1',NULL,'mill south lane flat £350,000 2 bedrooms oxford seller 71','pinned');
INSERT INTO "uwm_rows_homes" VALUES('8c2f11e5262a9be7ddbcf126',2,NULL,990000.0,5.0,NULL,0,0,NULL,'Abbey South Road house','https://pinned.example/homes/2',NULL,'Abbey South Road house £990,000 5 bedrooms Witney Seller 72',72.0,0,'pinned','2026-12-26 12:42:41.714976',NULL,'abbey south road house','https://pinned.example/homes/2',NULL,'abbey south road house £990,000 5 bedrooms witney seller 72','pinned');
INSERT INTO "uwm_rows_homes" VALUES('a6e0d02926d592b16ab59d4e',2,NULL,410000.0,1.0,NULL,0,0,NULL,'Quay South Street loft','https://pinned.example/homes/3',NULL,'Quay South Street loft £410,000 1 bedrooms Abingdon Seller 73',73.0,0,'pinned','2026-12-26 12:42:41.714976',NULL,'quay south street loft','https://pinned.example/homes/3',NULL,'quay south street loft £410,000 1 bedrooms abingdon seller 73','pinned');
INSERT INTO "uwm_rows_homes" VALUES('87d1952e3e1a6045b93ca2f7',2,NULL,525000.0,3.0,NULL,0,0,NULL,'Orchard South Close bungalow','https://pinned.example/homes/4',NULL,'Orchard South Close bungalow £525,000 3 bedrooms Kidlington Seller 74',74.0,0,'pinned','2026-12-26 12:42:41.714976',NULL,'orchard south close bungalow','https://pinned.example/homes/4',NULL,'orchard south close bungalow £525,000 3 bedrooms kidlington seller 74','pinned');
INSERT INTO "uwm_rows_homes" VALUES('385dbcbf2726f7f812691d02',2,NULL,298000.0,2.0,NULL,0,0,NULL,'Kiln South Walk cottage','https://pinned.example/homes/5',NULL,'Kiln South Walk cottage £298,000 2 bedrooms Wheatley Seller 75',75.0,0,'pinned','2026-12-26 12:42:41.714976',NULL,'kiln south walk cottage','https://pinned.example/homes/5',NULL,'kiln south walk cottage £298,000 2 bedrooms wheatley seller 75','pinned');
INSERT INTO "uwm_rows_homes" VALUES('790226d425b9144d32a4ce00',2,NULL,365000.0,3.0,NULL,0,0,NULL,'Tower South Hill maisonette','https://pinned.example/homes/6',NULL,'Tower South Hill maisonette £365,000 3 bedrooms Bicester Seller 76',76.0,0,'pinned','2026-12-26 12:42:41.714976',NULL,'tower south hill maisonette','https://pinned.example/homes/6',NULL,'tower south hill maisonette £365,000 3 bedrooms bicester seller 76','pinned');
INSERT INTO "uwm_rows_homes" VALUES('21adcf7297b2d7dbd389dcde',3,5,375000.0,2.0,NULL,0,0,NULL,'Mill Lane flat','https://agent.example/view?id=1',NULL,'Mill Lane flat £375,000 2 bedrooms Oxford Seller 71',71.0,0,'agent','2026-12-26 12:42:41.917755',NULL,'mill lane flat','https://agent.example/view?id=1',NULL,'mill lane flat £375,000 2 bedrooms oxford seller 71','agent');
INSERT INTO "uwm_rows_homes" VALUES('758a6a685469dcf02a14004c',3,NULL,1.2,5.0,NULL,0,0,NULL,'Abbey Road house','https://agent.example/view?id=2',NULL,'Abbey Road house £1.2M 5 bedrooms Witney Seller 72',72.0,0,'agent','2026-12-26 12:42:41.917755',NULL,'abbey road house','https://agent.example/view?id=2',NULL,'abbey road house £1.2m 5 bedrooms witney seller 72','agent');
INSERT INTO "uwm_rows_homes" VALUES('c74a153f57931e900891fe99',3,NULL,410000.0,1.0,NULL,0,0,NULL,'Quay Street loft','https://agent.example/view?id=3',NULL,'Quay Street loft £410,000 1 bedrooms Abingdon Seller 73',73.0,0,'agent','2026-12-26 12:42:41.917755',NULL,'quay street loft','https://agent.example/view?id=3',NULL,'quay street loft £410,000 1 bedrooms abingdon seller 73','agent');
INSERT INTO "uwm_rows_homes" VALUES('dd9c6469024e80bed4ff66fe',3,NULL,525000.0,3.0,NULL,0,0,NULL,'Orchard Close bungalow','https://agent.example/view?id=4',NULL,'Orchard Close bungalow £525,000 3 bedrooms Kidlington Seller 74',74.0,0,'agent','2026-12-26 12:42:41.917755',NULL,'orchard close bungalow','https://agent.example/view?id=4',NULL,'orchard close bungalow £525,000 3 bedrooms kidlington seller 74','agent');
INSERT INTO "uwm_rows_homes" VALUES('9d699f7c1be2f92049c05be4',3,NULL,298000.0,2.0,NULL,0,0,NULL,'Kiln Walk cottage','https://agent.example/view?id=5',NULL,'Kiln Walk cottage £298,000 2 bedrooms Wheatley Seller 75',75.0,0,'agent','2026-12-26 12:42:41.917755',NULL,'kiln walk cottage','https://agent.example/view?id=5',NULL,'kiln walk cottage £298,000 2 bedrooms wheatley seller 75','agent');
INSERT INTO "uwm_rows_homes" VALUES('4facffc76e3cd3ab919d1078',3,NULL,365000.0,3.0,NULL,0,0,NULL,'Tower Hill maisonette','https://agent.example/view?id=6',NULL,'Tower Hill maisonette £365,000 3 bedrooms Bicester Seller 76',76.0,0,'agent','2026-12-26 12:42:41.917755',NULL,'tower hill maisonette','https://agent.example/view?id=6',NULL,'tower hill maisonette £365,000 3 bedrooms bicester seller 76','agent');
INSERT INTO "uwm_rows_homes" VALUES('e89ae700b8df566e03fe30d5',4,NULL,350000.0,2.0,NULL,0,0,NULL,'Mill North Lane flat',NULL,NULL,'Mill North Lane flat £350,000 2 bedrooms Oxford Seller 71',71.0,0,'board','2026-12-26 12:42:42.074366',NULL,'mill north lane flat',NULL,NULL,'mill north lane flat £350,000 2 bedrooms oxford seller 71','board');
INSERT INTO "uwm_rows_homes" VALUES('0beac611feb457889e50c846',4,NULL,1.2,5.0,NULL,0,0,NULL,'Abbey North Road house',NULL,NULL,'Abbey North Road house £1.2M 5 bedrooms Witney Seller 72',72.0,0,'board','2026-12-26 12:42:42.074366',NULL,'abbey north road house',NULL,NULL,'abbey north road house £1.2m 5 bedrooms witney seller 72','board');
INSERT INTO "uwm_rows_homes" VALUES('102ff96cc8cdc0b4e6dd1041',4,NULL,410000.0,1.0,NULL,0,0,NULL,'Quay North Street loft',NULL,NULL,'Quay North Street loft £410,000 1 bedrooms Abingdon Seller 73',73.0,0,'board','2026-12-26 12:42:42.074366',NULL,'quay north street loft',NULL,NULL,'quay north street loft £410,000 1 bedrooms abingdon seller 73','board');
INSERT INTO "uwm_rows_homes" VALUES('81e3ec08b404f1d474219968',4,NULL,525000.0,3.0,NULL,0,0,NULL,'Orchard North Close bungalow',NULL,NULL,'Orchard North Close bungalow £525,000 3 bedrooms Kidlington Seller 74',74.0,0,'board','2026-12-26 12:42:42.074366',NULL,'orchard north close bungalow',NULL,NULL,'orchard north close bungalow £525,000 3 bedrooms kidlington seller 74','board');
INSERT INTO "uwm_rows_homes" VALUES('222cd6b63774313f9f98b503',4,NULL,298000.0,2.0,NULL,0,0,NULL,'Kiln North Walk cottage',NULL,NULL,'Kiln North Walk cottage £298,000 2 bedrooms Wheatley Seller 75',75.0,0,'board','2026-12-26 12:42:42.074366',NULL,'kiln north walk cottage',NULL,NULL,'kiln north walk cottage £298,000 2 bedrooms wheatley seller 75','board');
INSERT INTO "uwm_rows_homes" VALUES('2fcd1b9548596d52359b358e',4,NULL,365000.0,3.0,NULL,0,0,NULL,'Tower North Hill maisonette',NULL,NULL,'Tower North Hill maisonette £365,000 3 bedrooms Bicester Seller 76',76.0,0,'board','2026-12-26 12:42:42.074366',NULL,'tower north hill maisonette',NULL,NULL,'tower north hill maisonette £365,000 3 bedrooms bicester seller 76','board');
INSERT INTO "uwm_rows_homes" VALUES('21adcf7297b2d7dbd389dcde',5,NULL,350000.0,2.0,NULL,0,0,NULL,'Mill Lane flat','https://agent.example/view?id=1',NULL,'Mill Lane flat £350,000 2 bedrooms Oxford Seller 71',71.0,0,'agent','2026-12-26 12:42:41.917755',NULL,'mill lane flat','https://agent.example/view?id=1',NULL,'mill lane flat £350,000 2 bedrooms oxford seller 71','agent');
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
INSERT INTO "uwm_rows_sources" VALUES('e06bf12d418488791c86fbde',1,3,'agent','new',NULL,0.0,'homes','http://site.invalid/agent.html',NULL,'2026-12-26 12:42:40.155891','agent','new',NULL,'homes','http://site.invalid/agent.html');
INSERT INTO "uwm_rows_sources" VALUES('e88e8f013b4fa2885b81827c',1,4,'board','new',NULL,0.0,'homes','http://site.invalid/board.html',NULL,'2026-12-26 12:42:40.155891','board','new',NULL,'homes','http://site.invalid/board.html');
INSERT INTO "uwm_rows_sources" VALUES('1ae2e11fcf5854caac9792be',1,2,'pinned','new',NULL,0.0,'homes','http://site.invalid/pinned.html',NULL,'2026-12-26 12:42:40.155891','pinned','new',NULL,'homes','http://site.invalid/pinned.html');
INSERT INTO "uwm_rows_sources" VALUES('1ae2e11fcf5854caac9792be',2,NULL,'pinned','ok',NULL,6.0,'homes','http://site.invalid/pinned.html',NULL,'2026-12-26 12:42:40.155891','pinned','ok',NULL,'homes','http://site.invalid/pinned.html');
INSERT INTO "uwm_rows_sources" VALUES('e06bf12d418488791c86fbde',3,NULL,'agent','ok',NULL,6.0,'homes','http://site.invalid/agent.html',1.0,'2026-12-26 12:42:40.155891','agent','ok',NULL,'homes','http://site.invalid/agent.html');
INSERT INTO "uwm_rows_sources" VALUES('e88e8f013b4fa2885b81827c',4,NULL,'board','ok',NULL,6.0,'homes','http://site.invalid/board.html',1.0,'2026-12-26 12:42:40.155891','board','ok',NULL,'homes','http://site.invalid/board.html');
CREATE TABLE uwm_seen_addresses (
	source TEXT NOT NULL, 
	address TEXT NOT NULL, 
	stamp TEXT, 
	PRIMARY KEY (source, address)
)
 WITHOUT ROWID

;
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
INSERT INTO "uwm_subscriptions" VALUES('3789f8cd3df82e53ed799458','ann@localhost','homes','(kappa (?t ?p ?b ?s) (homes ?p ?b :title ?t :seller ?s))','{"peer": "ann@localhost/32ecbd64-4aee-497a-93f9-129142e8bbca", "encoding": "spade", "echo": {"conversation-id": "homes", "in-reply-to": "rddd39bee8b4343468a19a2799e6573fd"}, "spade_thread": "", "xmpp_thread": ""}',4);
CREATE TABLE uwm_visits (
	source TEXT NOT NULL, 
	last_attempt DATETIME, 
	last_success DATETIME, 
	last_compared DATETIME, 
	not_before DATETIME, 
	choices JSON, 
	PRIMARY KEY (source)
);
INSERT INTO "uwm_visits" VALUES('pinned','2026-12-26 12:42:54.668836','2026-12-26 12:42:55.495927','2026-12-26 12:42:54.668836',NULL,'{"per_view": [], "shared": []}');
INSERT INTO "uwm_visits" VALUES('agent','2026-12-26 12:42:54.540281','2026-12-26 12:42:55.525093','2026-12-26 12:42:54.540281',NULL,'{"per_view": [], "shared": []}');
INSERT INTO "uwm_visits" VALUES('board','2026-12-26 12:42:54.540329','2026-12-26 12:42:55.433105','2026-12-26 12:42:54.540329',NULL,'{"per_view": [], "shared": []}');
CREATE TABLE uwm_wrappers (
	source TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	text TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	created DATETIME NOT NULL, 
	PRIMARY KEY (source, version)
);
INSERT INTO "uwm_wrappers" VALUES('agent',1,'%uwm 1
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
','the source''s first records','2026-12-26 12:42:41.917755');
INSERT INTO "uwm_wrappers" VALUES('board',1,'%uwm 1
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
','the source''s first records','2026-12-26 12:42:42.074366');
CREATE INDEX uwm_crawls_by_source ON uwm_crawls (source, finished);
CREATE INDEX uwm_index_021e049a_began ON uwm_rows_homes (_began);
CREATE INDEX uwm_index_021e049a_record ON uwm_rows_homes (_record);
CREATE INDEX uwm_index_021e049a_source ON uwm_rows_homes (source) WHERE _ended IS NULL;
CREATE INDEX uwm_index_021e049a_ended ON uwm_rows_homes (_ended) WHERE _ended IS NOT NULL;
CREATE VIEW "homes" AS SELECT uwm_rows_homes.price, uwm_rows_homes.beds, uwm_rows_homes.pcode, uwm_rows_homes.garden, uwm_rows_homes.parking, uwm_rows_homes.area, uwm_rows_homes.title, uwm_rows_homes.link, uwm_rows_homes.image, uwm_rows_homes.text, uwm_rows_homes.seller, uwm_rows_homes.valid_from, uwm_rows_homes.source, uwm_rows_homes.first_seen 
FROM uwm_rows_homes 
WHERE uwm_rows_homes._ended IS NULL;
CREATE INDEX uwm_index_253ea039_source ON uwm_rows_articles (source) WHERE _ended IS NULL;
CREATE INDEX uwm_index_253ea039_record ON uwm_rows_articles (_record);
CREATE INDEX uwm_index_253ea039_began ON uwm_rows_articles (_began);
CREATE INDEX uwm_index_253ea039_ended ON uwm_rows_articles (_ended) WHERE _ended IS NOT NULL;
CREATE VIEW "articles" AS SELECT uwm_rows_articles.link, uwm_rows_articles.title, uwm_rows_articles.lead, uwm_rows_articles.text, uwm_rows_articles.published, uwm_rows_articles.authors, uwm_rows_articles.image, uwm_rows_articles.language, uwm_rows_articles.source, uwm_rows_articles.first_seen 
FROM uwm_rows_articles 
WHERE uwm_rows_articles._ended IS NULL;
CREATE INDEX uwm_index_d31dc395_source ON uwm_rows_sources (source) WHERE _ended IS NULL;
CREATE INDEX uwm_index_d31dc395_ended ON uwm_rows_sources (_ended) WHERE _ended IS NOT NULL;
CREATE INDEX uwm_index_d31dc395_began ON uwm_rows_sources (_began);
CREATE INDEX uwm_index_d31dc395_record ON uwm_rows_sources (_record);
CREATE VIEW "sources" AS SELECT uwm_rows_sources.source, uwm_rows_sources.state, uwm_rows_sources.reason, uwm_rows_sources.records, uwm_rows_sources.relation, uwm_rows_sources.link, uwm_rows_sources.wrapper_version, uwm_rows_sources.first_seen 
FROM uwm_rows_sources 
WHERE uwm_rows_sources._ended IS NULL;
CREATE INDEX uwm_auto_280140_5f6d9e_7275a1_4f779b_e1a181 ON uwm_rows_homes (title, price, beds, seller);
COMMIT;
