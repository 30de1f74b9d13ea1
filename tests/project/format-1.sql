-- A project as format 1 stores it. Every later release must open it: never regenerate this file.
PRAGMA application_id = 1399287123;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE arrays (
    entry INTEGER NOT NULL REFERENCES log,
    name TEXT NOT NULL,
    piece INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (entry, name, piece)
);
INSERT INTO "arrays" VALUES(2,'weights',0,X'934E554D5059010076007B276465736372273A20273C6638272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028342C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(2,'weights',1,X'00000000000000400000000000000040000000000000E03F000000000000E03F');
INSERT INTO "arrays" VALUES(2,'indices',0,X'934E554D5059010076007B276465736372273A20273C6934272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028342C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(2,'indices',1,X'01000000000000000400000001000000');
INSERT INTO "arrays" VALUES(2,'indptr',0,X'934E554D5059010076007B276465736372273A20273C6934272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028362C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(2,'indptr',1,X'000000000100000003000000030000000300000004000000');
INSERT INTO "arrays" VALUES(2,'vectors',0,X'934E554D5059010076007B276465736372273A20273C6634272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028352C2032292C207D202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(2,'vectors',1,X'000000000000803F0000004000004040000080400000A0400000C0400000E0400000004100001041');
INSERT INTO "arrays" VALUES(2,'vector_positions',0,X'934E554D5059010076007B276465736372273A20273C6938272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028352C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(2,'vector_positions',1,X'00000000000000000100000000000000020000000000000003000000000000000400000000000000');
INSERT INTO "arrays" VALUES(10,'weights',0,X'934E554D5059010076007B276465736372273A20277C7531272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028342C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(10,'weights',1,X'01010101');
INSERT INTO "arrays" VALUES(10,'indices',0,X'934E554D5059010076007B276465736372273A20273C6934272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028342C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(10,'indices',1,X'01000000000000000700000001000000');
INSERT INTO "arrays" VALUES(10,'indptr',0,X'934E554D5059010076007B276465736372273A20273C6934272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028392C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(10,'indptr',1,X'000000000100000003000000030000000300000003000000030000000300000004000000');
INSERT INTO "arrays" VALUES(10,'vectors',0,X'934E554D5059010076007B276465736372273A20273C6634272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028332C2032292C207D202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(10,'vectors',1,X'000020410000304100004041000050410000604100007041');
INSERT INTO "arrays" VALUES(10,'vector_positions',0,X'934E554D5059010076007B276465736372273A20273C6938272C2027666F727472616E5F6F72646572273A2046616C73652C20277368617065273A2028332C292C207D2020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020202020200A');
INSERT INTO "arrays" VALUES(10,'vector_positions',1,X'050000000000000006000000000000000700000000000000');
CREATE TABLE contents (
    position INTEGER PRIMARY KEY REFERENCES records,
    source INTEGER NOT NULL REFERENCES sources,
    doi TEXT NOT NULL,
    pmid TEXT NOT NULL,
    year TEXT NOT NULL,
    authors TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    fields TEXT NOT NULL
);
INSERT INTO "contents" VALUES(0,0,'10.5555/1','','2020','Example Group','af34effa80faf0e9a8cb12639bb24f71','Owls hunt at night','Barn owls find mice by ear.','["007",0,1,"Example Group","2020","10.5555/1","owl.png","90","yes"]');
INSERT INTO "contents" VALUES(1,0,'10.5555/2','','2021','Example Group','849963a48cd2670a883e8fcf08789755','Bats and echoes','Bats hunt moths by their echoes at night.','["b",0,1,"Example Group","2021","10.5555/2","","25",""]');
INSERT INTO "contents" VALUES(2,0,'10.5555/1','','2020','Example Group','1353d25083103bda774238adb87e10fa','Owls hunt at night','','["c",0,1,"Example Group","2020","10.5555/1","","90",""]');
INSERT INTO "contents" VALUES(3,0,'','','2021','Example Group','6439601bde9bdc97527b11266c70ca5a','Bats and echoes','An early talk on bats.','["d",0,1,"Example Group","2021","","","24",""]');
INSERT INTO "contents" VALUES(4,0,'10.5555/3','','2019','Example Group','0b6c7890a1e8d6b3aac49904aa25f8f5','Größe der Adler','Adler jagen am Tag.','["e",0,1,"Example Group","2019","10.5555/3","","200",""]');
INSERT INTO "contents" VALUES(5,1,'','','','','e69a3f00b578d2e3ab36e43d0b5c83de','Frogs sing at night','','["f",0]');
INSERT INTO "contents" VALUES(6,1,'','','','','3b3de5419e66725f836128bfadfc8624','Swifts sleep in flight','','["g",0]');
INSERT INTO "contents" VALUES(7,1,'','','','','0ec5340583400fb6849b6bb20e4df25a','Moths hear bats','','["h",0]');
CREATE TABLE duplicates (
    position INTEGER PRIMARY KEY REFERENCES records,
    original INTEGER NOT NULL REFERENCES records
);
INSERT INTO "duplicates" VALUES(2,0);
CREATE TABLE images (
    position INTEGER PRIMARY KEY REFERENCES records,
    media_type TEXT NOT NULL,
    data BLOB NOT NULL
);
INSERT INTO "images" VALUES(0,'image/png',X'89504E470D0A1A0A0000000D494844520000000200000002080000000057DD52F80000000E49444154789C636C60606260000002920084F77CA3580000000049454E44AE426082');
CREATE TABLE imports (
    entry INTEGER PRIMARY KEY REFERENCES log,
    text TEXT NOT NULL,
    report TEXT NOT NULL
);
INSERT INTO "imports" VALUES(2,'first.csv (CSV): 5 records read, 4 kept, 1 duplicate, 0 refused.
  Columns: id = "id", title = "title", text = "abstract", doi = "doi", year = "year", authors = "authors", image = "image".
  The model also learns from: "wingspan".
  line 4: "c" is a duplicate of "007" (same DOI).
links.csv (CSV): 2 links read, 0 refused.
  Weighting: "weight" as given.
Items without links: 1.
Stored 5 vectors of 2 numbers.
Near matches, which may be the same work but were not merged: 1.
  "b" and "d"
Imported 1 decision: 1 yes.
The project has 4 items and 2 links.','{"files": [{"name": "first.csv", "format": "CSV", "unit": "line", "rows": 5, "kept": 4, "duplicates": [{"line": 4, "id": "c", "original": "007", "reason": "same DOI"}], "refused": [], "columns": {"id": "id", "title": "title", "text": "abstract", "doi": "doi", "year": "year", "authors": "authors", "image": "image"}, "features": ["wingspan"], "notes": []}], "link_files": [{"name": "links.csv", "format": "CSV", "links": 2, "self_links": 0, "zero_weights": 0, "weighting": "\"weight\" as given", "repeated": false, "refused": [], "notes": []}], "generated_ids": 0, "renamed_ids": {}, "near_matches": [["b", "d"]], "ends_without_record": 0, "ends_without_record_examples": [], "ends_kept": true, "items_without_links": 1, "vectors": [5, 2], "unreadable_images": [], "labels": {"imported": {"yes": 1}, "unmatched": [], "conflicting": [], "overruled": []}, "notes": [], "records": 5, "items": 4, "links": 2}');
INSERT INTO "imports" VALUES(10,'second.csv (CSV): 3 records read, 3 kept, 0 duplicates, 0 refused.
  Columns: id = "id", title = "title".
more.csv (CSV): 2 links read, 0 refused.
  Weighting: count: every row weighs 1.
Items without links: 3.
Stored 3 vectors of 2 numbers.
The project has 7 items and 3 links.','{"files": [{"name": "second.csv", "format": "CSV", "unit": "line", "rows": 3, "kept": 3, "duplicates": [], "refused": [], "columns": {"id": "id", "title": "title"}, "features": [], "notes": []}], "link_files": [{"name": "more.csv", "format": "CSV", "links": 2, "self_links": 0, "zero_weights": 0, "weighting": "count: every row weighs 1", "repeated": false, "refused": [], "notes": []}], "generated_ids": 0, "renamed_ids": {}, "near_matches": [], "ends_without_record": 0, "ends_without_record_examples": [], "ends_kept": true, "items_without_links": 3, "vectors": [3, 2], "unreadable_images": [], "labels": {"imported": {}, "unmatched": [], "conflicting": [], "overruled": []}, "notes": [], "records": 8, "items": 7, "links": 3}');
CREATE TABLE leases (
    number INTEGER PRIMARY KEY,
    position INTEGER NOT NULL UNIQUE REFERENCES records,
    reviewer TEXT NOT NULL,
    origin TEXT NOT NULL,
    expires REAL NOT NULL,
    outdated INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "leases" VALUES(1,6,'first','audited',1.79890237020882058139e+09,0);
CREATE TABLE log (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    kind TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    position INTEGER REFERENCES records,
    answer TEXT NOT NULL,
    note TEXT NOT NULL,
    origin TEXT NOT NULL,
    detail TEXT,
    request TEXT UNIQUE
);
INSERT INTO "log" VALUES(1,'2027-01-02T14:36:09Z','settings','',NULL,'','','','{"goal": "search", "classes": [], "criteria": "Night hunters", "query": "", "recall_target": 0.95, "seed": 3, "rule": "", "embeddings": ""}',NULL);
INSERT INTO "log" VALUES(2,'2027-01-02T14:36:10Z','import','',NULL,'','first.csv, links.csv','','{"revision": "1ae25c227d60492bb0f0cc8da860fc68", "new_items": 4, "links": 2, "link_digests": ["d3b2a3bbdee986c089863397b8c71afbb823c434497f9d575b678a8ff877f7b0"]}',NULL);
INSERT INTO "log" VALUES(3,'2027-01-02T14:36:10Z','answer','',0,'yes','','imported','{"import": 2}',NULL);
INSERT INTO "log" VALUES(4,'2027-01-02T14:36:10Z','answer','first',1,'no','','searched',NULL,NULL);
INSERT INTO "log" VALUES(5,'2027-01-02T14:36:10Z','answer','second',1,'yes','Hunts at night','revisited',NULL,'request-1');
INSERT INTO "log" VALUES(6,'2027-01-02T14:36:10Z','answer','',4,'yes','','searched',NULL,NULL);
INSERT INTO "log" VALUES(7,'2027-01-02T14:36:10Z','undo','',4,'','','','{"undoes": 6}',NULL);
INSERT INTO "log" VALUES(8,'2027-01-02T14:36:10Z','skip','',4,'skip','','searched',NULL,NULL);
INSERT INTO "log" VALUES(9,'2027-01-02T14:36:10Z','note','',4,'','In German','',NULL,NULL);
INSERT INTO "log" VALUES(10,'2027-01-02T14:36:10Z','import','',NULL,'','second.csv, more.csv','','{"revision": "23183554f5244eb59ab1d4b1fdee44f8", "new_items": 3, "links": 3, "link_digests": ["67dc361338701dce245b106e39bc4d87f4d411d047d1d7b49fdfc3de1529a83f"]}',NULL);
INSERT INTO "log" VALUES(11,'2027-01-02T14:36:10Z','merge','',3,'','','','{"into": 1, "revision": "e8eb3f76c8ea4a2fa82e7cefe4617d32"}',NULL);
INSERT INTO "log" VALUES(12,'2027-01-02T14:36:10Z','merge','',6,'','','','{"into": 5, "revision": "0b2155bbcf854e258be1f8aef20c5088"}',NULL);
INSERT INTO "log" VALUES(13,'2027-01-02T14:36:10Z','unmerge','',6,'','','','{"into": 5, "revision": "f528d9e54d68421480a67da5ad180742"}',NULL);
INSERT INTO "log" VALUES(14,'2027-01-02T14:36:10Z','settings','',NULL,'','','','{"goal": "search", "classes": [], "criteria": "Night hunters", "query": "", "recall_target": 0.9, "seed": 3, "rule": "", "embeddings": ""}',NULL);
INSERT INTO "log" VALUES(15,'2027-01-02T14:36:10Z','audit','',NULL,'','','','{"start": 6, "items": 6, "target": 0.9, "seed": 3, "edition": 2119053894}',NULL);
INSERT INTO "log" VALUES(16,'2027-01-02T14:36:10Z','answer','',5,'no','','audited',NULL,NULL);
INSERT INTO "log" VALUES(17,'2027-01-02T14:36:10Z','pause','',NULL,'','','',NULL,NULL);
INSERT INTO "log" VALUES(18,'2027-01-02T14:36:10Z','audit','',NULL,'','','','{"start": 7, "items": 6, "target": 0.9, "seed": 3, "edition": 2119053894}',NULL);
CREATE TABLE near_matches (
    first INTEGER NOT NULL REFERENCES records,
    second INTEGER NOT NULL REFERENCES records,
    PRIMARY KEY (first, second)
);
INSERT INTO "near_matches" VALUES(1,3);
CREATE TABLE records (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE
);
INSERT INTO "records" VALUES(0,'007');
INSERT INTO "records" VALUES(1,'b');
INSERT INTO "records" VALUES(2,'c');
INSERT INTO "records" VALUES(3,'d');
INSERT INTO "records" VALUES(4,'e');
INSERT INTO "records" VALUES(5,'f');
INSERT INTO "records" VALUES(6,'g');
INSERT INTO "records" VALUES(7,'h');
CREATE TABLE sources (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    records INTEGER NOT NULL,
    columns TEXT NOT NULL,
    roles TEXT NOT NULL,
    features TEXT NOT NULL
);
INSERT INTO "sources" VALUES(0,'first.csv',5,'["id", "title", "abstract", "authors", "year", "doi", "image", "wingspan", "included"]','{"id": "id", "title": "title", "text": "abstract", "doi": "doi", "year": "year", "authors": "authors", "image": "image"}','["wingspan"]');
INSERT INTO "sources" VALUES(1,'second.csv',3,'["id", "title"]','{"id": "id", "title": "title"}','[]');
CREATE TRIGGER log_is_never_changed BEFORE UPDATE ON log
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_is_never_shortened BEFORE DELETE ON log
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE INDEX duplicates_by_original ON duplicates (original);
COMMIT;
