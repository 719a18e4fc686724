package importer

import (
	"slices"
	"strings"

	"pghbase/catalog"
)

// grantAll gives everything its owner and its privileges. Default privileges come after all that they could apply to.
func (s *script) grantAll() {
	s.grantOn(s.Database(), catalog.DatabaseName)
	for _, name := range catalog.ServerNames {
		s.grantOn(s.Server(name), name)
	}
	for _, name := range s.schemas() {
		schema := s.Schema(name)
		s.add("ALTER SCHEMA %s OWNER TO %s", quote(name), s.role(schema.Owner))
		s.grantOn(schema, quote(name))
	}
	for _, t := range s.tables {
		// A column's sequence goes along with its table.
		if t.Owner != catalog.FirstRole && (t.Counter == nil || t.Counter.Table == 0) {
			s.add("ALTER %s OWNER TO %s", object(t), s.role(t.Owner))
		}
	}
	for _, t := range s.tables {
		s.grantOn(t.Guarded(), qualified(t))
	}
	for _, r := range s.AllRoles() {
		for _, d := range r.Defaults {
			s.grantByDefault(r, d)
		}
	}
}

// grantOn makes each grant once its grantor may.
func (s *script) grantOn(g catalog.Guarded, name string) {
	if g.ACL == nil {
		return
	}
	on := strings.ToUpper(string(g.Class)) + " " + name
	s.add("REVOKE ALL ON %s FROM PUBLIC, %s", on, s.role(g.Owner))
	may, waiting := map[uint32]catalog.Privilege{g.Owner: g.Class.All()}, slices.Clone(g.ACL)
	for progress := true; progress; {
		progress = false
		for i, grant := range waiting {
			if grant.Privileges &= may[grant.Grantor]; grant.Privileges == 0 {
				continue
			}
			for _, statement := range s.grants(grant, on) {
				s.grantAs(grant.Grantor, g.Owner, statement)
			}
			waiting[i].Privileges &^= grant.Privileges
			may[grant.Grantee], progress = may[grant.Grantee]|grant.Privileges&grant.Grantable, true
		}
	}
}

// grantAs lends a grantor the use of every schema, which it may have lost since.
func (s *script) grantAs(grantor, owner uint32, statement string) {
	switch {
	case grantor == owner:
		s.add("%s", statement)
	case predefined(s.RoleByID(grantor)):
		s.as(grantor, statement)
	default:
		s.add("GRANT %s TO %s", s.role(catalog.ReadAllData), s.role(grantor))
		s.as(grantor, statement)
		s.add("REVOKE %s FROM %s", s.role(catalog.ReadAllData), s.role(grantor))
	}
}

// grants has one statement for what may be passed on, and one for the rest.
func (s *script) grants(g catalog.Grant, on string) (statements []string) {
	add := func(privileges catalog.Privilege, option string) {
		var names []string
		for _, name := range privileges.Each {
			names = append(names, name)
		}
		if names != nil {
			statements = append(statements, "GRANT "+strings.Join(names, ", ")+" ON "+on+" TO "+s.role(g.Grantee)+option)
		}
	}
	add(g.Privileges&^g.Grantable, "")
	add(g.Privileges&g.Grantable, " WITH GRANT OPTION")
	return statements
}

func (s *script) grantByDefault(r *catalog.Role, d catalog.DefaultACL) {
	alter, on := "ALTER DEFAULT PRIVILEGES FOR ROLE "+quote(r.Name), strings.ToUpper(string(d.Class))+"S"
	if d.Schema == 0 {
		s.add("%s REVOKE ALL ON %s FROM %s", alter, on, quote(r.Name))
	}
	for name, schema := range s.Schemas {
		if schema.ID == d.Schema {
			alter += " IN SCHEMA " + quote(name)
		}
	}
	for _, grant := range d.ACL {
		for _, statement := range s.grants(grant, on) {
			s.add("%s %s", alter, statement)
		}
	}
}
