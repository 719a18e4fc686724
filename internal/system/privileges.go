package system

import (
	"cmp"
	"fmt"
	"strings"

	"pghbase/catalog"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
)

// inquiry is a function such as has_table_privilege. Its arguments are a user, who
// may be left out, an object, perhaps a column, and a list of privileges.
type inquiry struct {
	subject, example string
	privileges       catalog.Privilege
	// find reads the object from argument i. It returns nil for an OID that nothing has.
	find func(c *Context, args Arguments, i int) (*catalog.Guarded, error)
}

var inquiries = []inquiry{
	{"table", "'pg_roles', 'SELECT'", catalog.Relations.All(), guardedClass},
	{"any_column", "'pg_roles', 'SELECT'", columnPrivileges, guardedClass},
	{"column", "'pg_roles', 'rolname', 'SELECT'", columnPrivileges, guardedColumn},
	{"sequence", "0, 'USAGE'", catalog.Sequences.All(), guardedSequence},
	{"schema", "'public', 'USAGE'", catalog.Schemas.All(), guardedSchema},
	{"database", "current_database(), 'CONNECT'", catalog.Databases.All(), guardedDatabase},
	{"server", "0, 'USAGE'", catalog.Usage, guardedServer},
	{"function", "'now()', 'EXECUTE'", catalog.Execute, openToAll(types.Regprocedure, catalog.Execute)},
	{"type", "'int', 'USAGE'", catalog.Usage, openToAll(types.Regtype, catalog.Usage)},
}

func init() {
	for _, q := range inquiries {
		name, objects := "has_"+q.subject+"_privilege", []string{"text", "oid"}
		if q.subject == "column" {
			objects = []string{"text, text", "text, int2", "oid, text", "oid, int2"}
		}
		example, want := name+"("+q.example+")", "t"
		if strings.HasPrefix(q.example, "0") {
			want = "NULL"
		}
		Define(Function{Signatures: inquirySignatures(name, objects), Call: q.answer, Example: example, Want: want,
			Doc: "Whether a role, or the current one, has any of a list of privileges."})
	}
	Define(Function{Signatures: inquirySignatures("pg_has_role", []string{"name", "oid"}), Call: hasRole,
		Doc: "Whether a role, or the current one, may become another (MEMBER) or has its privileges (USAGE).", Example: "pg_has_role(current_user, 'USAGE')", Want: "t"})
}

func inquirySignatures(name string, objects []string) string {
	var all []string
	for _, user := range []string{"", "name, ", "oid, "} {
		for _, object := range objects {
			all = append(all, fmt.Sprintf("%s(%s%s, text) bool", name, user, object))
		}
	}
	return strings.Join(all, ";")
}

// rightsOf returns those of the user who is the first argument, unless the object is.
func rightsOf(c *Context, args Arguments, object int) (*catalog.Rights, error) {
	if object == 0 {
		return c.Rights(), nil
	}
	if args.Text(0) == "public" {
		return c.PublicRights(), nil
	}
	id, err := roleArgument(c, args, 0)
	return c.Snapshot.Rights(id), err
}

func roleArgument(c *Context, args Arguments, i int) (uint32, error) {
	if args.isOID(i) {
		return args.OID(i), nil
	}
	return found(c.RoleOID(args.Text(i)), pgerr.UndefinedObject, "role", args.Text(i))
}

func (a Arguments) isOID(i int) bool { return a.Types[i].OID == types.ObjectID }

// anyListed asks about each name in the last argument, which may go on WITH GRANT OPTION or WITH ADMIN OPTION.
func anyListed(args Arguments, ask func(name string, option bool) (has, known bool)) (any, error) {
	answer := false
	for item := range strings.SplitSeq(args.Text(len(args.Values)-1), ",") {
		name, option, qualified := strings.Cut(strings.ToUpper(strings.TrimSpace(item)), " WITH ")
		has, known := ask(name, qualified)
		if !known || qualified && option != "GRANT OPTION" && option != "ADMIN OPTION" {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "unrecognized privilege type: %q", strings.TrimSpace(item))
		}
		answer = answer || has
	}
	return answer, nil
}

func (q inquiry) answer(c *Context, args Arguments) (any, error) {
	object := len(args.Values) - 2
	if q.subject == "column" {
		object--
	}
	rights, err1 := rightsOf(c, args, object)
	g, err2 := q.find(c, args, object)
	if err := cmp.Or(err1, err2); err != nil || g == nil {
		return nil, err
	}
	held, grantable := rights.Privileges(*g)
	if rights.Superuser() {
		held, grantable = q.privileges, q.privileges
	}
	return anyListed(args, func(name string, option bool) (has, known bool) {
		p := catalog.ParsePrivilege(name) & q.privileges
		return !option && held&p != 0 || option && grantable&p != 0, p != 0
	})
}

func hasRole(c *Context, args Arguments) (any, error) {
	object := len(args.Values) - 2
	rights, err1 := rightsOf(c, args, object)
	id, err2 := roleArgument(c, args, object)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	return anyListed(args, func(name string, option bool) (has, known bool) {
		switch known = name == "USAGE" || name == "MEMBER"; {
		case option:
			return rights.Administers(id), known
		case name == "USAGE":
			return rights.Inherits(id), known
		}
		return rights.MayBecome(id), known
	})
}

func guardedClass(c *Context, args Arguments, i int) (_ *catalog.Guarded, err error) {
	k := c.Class(args.OID(i))
	if !args.isOID(i) {
		k, err = c.FindClass(args.Text(i))
	}
	switch {
	case k == nil:
		return nil, err
	case k.Index != nil:
		return &catalog.Guarded{Class: catalog.Relations, Name: k.Name, Access: catalog.Access{Owner: k.Table.Owner}}, nil
	}
	return new(k.Table.Guarded()), nil
}

func guardedColumn(c *Context, args Arguments, i int) (*catalog.Guarded, error) {
	g, err := guardedClass(c, args, i)
	switch numbered := args.Types[i+1].OID == types.Int2; {
	case g == nil || g.Table == nil:
	case numbered && g.Table.Ordinal(int(args.Values[i+1].Int)) < 0:
		return nil, nil
	case !numbered && g.Table.Named(args.Text(i+1)) < 0:
		return nil, pgerr.New(pgerr.UndefinedColumn, "column %q of relation %q does not exist", args.Text(i+1), g.Name)
	}
	return g, err
}

func guardedSequence(c *Context, args Arguments, i int) (*catalog.Guarded, error) {
	g, err := guardedClass(c, args, i)
	if g != nil && g.Class != catalog.Sequences {
		return nil, pgerr.New(pgerr.WrongObjectType, "%q is not a sequence", g.Name)
	}
	return g, err
}

func guardedSchema(c *Context, args Arguments, i int) (_ *catalog.Guarded, err error) {
	id := args.OID(i)
	if !args.isOID(i) {
		id, err = found(c.SchemaOID(args.Text(i)), pgerr.InvalidSchemaName, "schema", args.Text(i))
	}
	name := c.SchemaName(id)
	if name == "" {
		return nil, err
	}
	g := c.SchemaAccess(name)
	if name == c.TempSchema {
		g.Access = catalog.Access{Owner: c.Rights().Role.ID}
	}
	return &g, nil
}

func guardedDatabase(c *Context, args Arguments, i int) (*catalog.Guarded, error) {
	switch {
	case args.OID(i) == DatabaseOID || args.Text(i) == catalog.DatabaseName:
		return new(c.Database()), nil
	case args.isOID(i):
		return nil, nil
	}
	return nil, pgerr.New(pgerr.InvalidCatalogName, "database %q does not exist", args.Text(i))
}

func guardedServer(c *Context, args Arguments, i int) (*catalog.Guarded, error) {
	for _, name := range catalog.ServerNames {
		if args.OID(i) == serverOID(name) || args.Text(i) == name {
			return new(c.Server(name)), nil
		}
	}
	if args.isOID(i) {
		return nil, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, "server %q does not exist", args.Text(i))
}

// openToAll finds something built in, which has no privileges to change.
func openToAll(alias types.OID, p catalog.Privilege) func(*Context, Arguments, int) (*catalog.Guarded, error) {
	return func(c *Context, args Arguments, i int) (_ *catalog.Guarded, err error) {
		if !args.isOID(i) {
			_, err = c.Find(alias, args.Text(i))
		} else if c.NameOf(alias, args.OID(i)) == "" && (alias != types.Regtype || !types.Known(types.OID(args.OID(i)))) {
			return nil, nil
		}
		return &catalog.Guarded{Access: catalog.Access{ACL: catalog.ACL{{Grantee: catalog.Public, Privileges: p}}}}, err
	}
}
