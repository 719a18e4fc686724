package system

import (
	"strings"

	"pghbase/catalog"
)

const (
	defaultTablespace = 1663
	utf8Encoding      = 6
)

// forServers makes Rows from what one foreign server adds.
func forServers(rows func(*Context, catalog.Guarded, Add)) func(*Context, Add) error {
	return func(c *Context, add Add) error {
		for _, name := range catalog.ServerNames {
			rows(c, c.Server(name), add)
		}
		return nil
	}
}

// oneRow is the Rows of a relation whose columns all have their values.
func oneRow(_ *Context, add Add) error {
	add()
	return nil
}

func init() {
	Register(Relation{
		Name: "pg_database", OID: pgDatabase,
		Columns: `oid oid, datname name, datdba oid, encoding int4, datlocprovider char = c, datistemplate bool = false,
			datallowconn bool = true, datconnlimit int4 = -1, datfrozenxid datminmxid xid = 0, dattablespace oid,
			datcollate datctype text = C, daticulocale datcollversion text = null, datacl aclitem[]`,
		Rows: func(c *Context, add Add) error {
			d := c.Database()
			add(DatabaseOID, d.Name, d.Owner, utf8Encoding, defaultTablespace, c.ACLItems(d.ACL))
			return nil
		},
	}, Relation{
		Name: "pg_tablespace", OID: pgTablespace, Rows: oneRow,
		Columns: "oid oid = 1663, spcname name = pg_default, spcowner oid = 10, spcacl aclitem[] = null, spcoptions text[] = null",
	}, Relation{
		Name: "pg_foreign_data_wrapper", OID: pgForeignDataWrapper,
		Columns: "oid oid, fdwname name, fdwowner oid = 10, fdwhandler fdwvalidator oid = 0, fdwacl aclitem[] = null, fdwoptions text[] = null",
		Rows:    forServers(func(_ *Context, s catalog.Guarded, add Add) { add(serverOID(s.Name), s.Name) }),
	}, Relation{
		Name: "pg_foreign_server", OID: pgForeignServer,
		Columns: "oid oid, srvname name, srvowner srvfdw oid, srvtype srvversion text = null, srvacl aclitem[], srvoptions text[] = null",
		Rows: forServers(func(c *Context, s catalog.Guarded, add Add) {
			add(serverOID(s.Name), s.Name, s.Owner, serverOID(s.Name), c.ACLItems(s.ACL))
		}),
	}, Relation{
		Name: "pg_foreign_table", OID: 3118, Depends: OnCatalog, Columns: "ftrelid ftserver oid, ftoptions text[]",
		Rows: forTables((*catalog.Table).Foreign, func(_ *Context, t *catalog.Table, add Add) {
			add(t.ID, serverOID(string(t.Kind)), optionList(t.Options))
		}),
	})
	Define(Function{
		Signatures: "pg_encoding_to_char(int4) name",
		Call:       func(_ *Context, args Arguments) (any, error) { return encodings[args.Values[0].Int], nil },
		Doc:        "The name of an encoding.", Example: "pg_encoding_to_char(6)", Want: "UTF8",
	}, Function{
		Signatures: "pg_char_to_encoding(name) int4", Call: encodingNumber,
		Doc: "The number of an encoding, or -1.", Example: "pg_char_to_encoding('utf-8')", Want: "6",
	}, Function{
		Signatures: "getdatabaseencoding() name", Call: always(encodings[utf8Encoding]),
		Doc: "The database's encoding.", Example: "getdatabaseencoding()", Want: "UTF8",
	}, Function{
		Signatures: "pg_tablespace_location(oid) text", Call: always(""),
		Doc: "Empty, as for a tablespace that is built in.", Example: "pg_tablespace_location(1663) = ''", Want: "t",
	})
}

// always is the Call of a function that has one answer.
func always(answer any) func(*Context, Arguments) (any, error) {
	return func(*Context, Arguments) (any, error) { return answer, nil }
}

// encodings has those that the gateway can convert, by PostgreSQL's numbers.
var encodings = map[int64]string{0: "SQL_ASCII", utf8Encoding: "UTF8", 8: "LATIN1", 16: "LATIN9", 24: "WIN1252"}

func encodingNumber(_ *Context, args Arguments) (any, error) {
	plain := strings.NewReplacer("-", "", "_", "")
	for number, name := range encodings {
		if strings.EqualFold(plain.Replace(name), plain.Replace(args.Text(0))) {
			return number, nil
		}
	}
	return -1, nil
}
