package session

import (
	"cmp"
	"slices"

	"pghbase/catalog"
	"pghbase/internal/jobs"
	"pghbase/internal/pgerr"
	"pghbase/planner/plan"
)

const (
	roleParameter = "role"
	noRole        = "none"
)

// identity is who a session is, by role IDs. It is among the settings, so ROLLBACK restores it.
type identity struct {
	// login has proved itself, SET SESSION AUTHORIZATION changes session, and SET ROLE current.
	login, session, current uint32
	// borrowed says that current is the owner of a materialized view that is being refreshed.
	borrowed bool
	// catalog returns that of the latest statement. It is nil outside a session.
	catalog func() *jobs.Catalog
}

// admit checks that the user may have a session, and returns the values that it starts with.
func (s *Session) admit() (*values, error) {
	c, err := s.db.Catalog(s.ctx)
	if err != nil {
		return nil, err
	}
	s.catalog.Store(c)
	role := c.Role(s.login.User)
	switch {
	case role == nil || !role.Login:
		return nil, pgerr.New(pgerr.InvalidAuthorization, "role %q is not permitted to log in", s.login.User)
	case !c.Rights(role.ID).Has(c.Database(), catalog.Connect):
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied for database %q", DatabaseName).WithDetail("User does not have CONNECT privilege.")
	}
	v := s.host.defaults.clone()
	v.who = identity{login: role.ID, session: role.ID, catalog: s.catalog.Load}
	v.text[sessionAuthorization] = role.Name
	v.become(role)
	for _, setting := range role.Settings {
		// One that no longer holds, such as a role that has been dropped, must not lock the user out.
		if next, err := v.withNamed(setting); err == nil {
			v = next
		} else {
			s.client.Notice(pgerr.Warning(pgerr.From(err)))
		}
	}
	for _, setting := range s.login.Settings {
		if v, err = v.withNamed(setting); err != nil {
			return nil, err
		}
	}
	s.leave, err = s.db.Admit(role)
	return v, err
}

func (v *values) withNamed(setting Setting) (*values, error) {
	p, err := findParameter(setting.Name)
	if err != nil {
		return nil, err
	}
	return v.with(p, setting.Value)
}

func (v *values) become(role *catalog.Role) {
	v.who.current, v.text[isSuperuser] = role.ID, onOff(role.Superuser)
}

// toBecome finds the role that a parameter is set to.
func (v *values) toBecome(parameter, name string) (*catalog.Role, error) {
	if v.who.borrowed {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "cannot set parameter %q within security-restricted operation", parameter)
	}
	role := v.who.catalog().Role(name)
	if parameter == roleParameter && name == noRole {
		role = v.who.catalog().RoleByID(v.who.session)
	}
	if role == nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "%s", jobs.NoRole(name).Message)
	}
	return role, nil
}

func applyRole(v *values, parameter, name string) (string, error) {
	if v.who.catalog == nil {
		return name, nil
	}
	role, err := v.toBecome(parameter, name)
	if err != nil {
		return "", err
	}
	if !v.who.catalog().Rights(v.who.session).MayBecome(role.ID) {
		return "", pgerr.New(pgerr.InsufficientPrivilege, "permission denied to set role %q", name)
	}
	v.become(role)
	return name, nil
}

func applySessionAuthorization(v *values, parameter, name string) (string, error) {
	if v.who.catalog == nil {
		return name, nil
	}
	role, err := v.toBecome(parameter, name)
	if err != nil {
		return "", err
	}
	if role.ID != v.who.login && !v.who.catalog().Rights(v.who.login).Superuser() {
		return "", pgerr.New(pgerr.InsufficientPrivilege, "permission denied to set session authorization")
	}
	v.who.session, v.text[roleParameter] = role.ID, noRole
	v.become(role)
	return name, nil
}

// as returns the values with the identity of others, since RESET ALL leaves that alone.
func (v *values) as(other *values) *values {
	c := v.clone()
	c.who = other.who
	for _, name := range []string{roleParameter, sessionAuthorization, isSuperuser} {
		c.text[name] = other.get(parametersByName[name])
	}
	return c
}

// Rights implements jobs.User. A session that could no longer become what it is has none.
func (s *Session) Rights() *catalog.Rights {
	c, who := s.catalog.Load(), s.settings().current.who
	if who.session != who.login && !c.Rights(who.login).Superuser() ||
		who.current != who.session && !who.borrowed && !c.Rights(who.session).MayBecome(who.current) {
		return c.Rights(catalog.Public)
	}
	return c.Rights(who.current)
}

// InUse implements jobs.User.
func (s *Session) InUse() []uint32 {
	who := s.settings().current.who
	return []uint32{who.login, who.session, who.current}
}

// User is the name of the current role, or says that the session has lost it.
func (s *Session) User() string { return cmp.Or(s.Rights().Role.Name, noRole) }

// SearchPath lists the schemas of search_path that exist, and that the user may use.
func (s *Session) SearchPath() []string {
	var path []string
	rights := s.Rights()
	for _, name := range s.settings().current.searchPath {
		if name == "$user" {
			if name = rights.Role.Name; name == Superuser {
				continue // The first superuser has the name of a schema that nothing can be created in.
			}
		}
		usable := !catalog.IsTemporary(name) && s.catalog.Load().HasSchema(name) && rights.NeedSchema(name, catalog.Usage) == nil
		if usable && !slices.Contains(path, name) {
			path = append(path, name)
		}
	}
	return path
}

// define runs a command that changes definitions.
func (s *Session) define(p *Portal) (_ jobs.Outcome, err error) {
	command := p.planned.Command
	switch c := command.(type) {
	case *plan.RoleSetting:
		if command, err = s.checkedSetting(*c); err != nil {
			return jobs.Outcome{}, err
		}
	case *plan.Refresh:
		// The view's functions are its owner's choice, so they must not get the rights of whoever refreshes it.
		before := s.settings()
		defer s.restoreSettings(before)
		during := before
		during.current = before.current.clone()
		during.current.who.current, during.current.who.borrowed = c.View.Owner, true
		s.restoreSettings(during)
	}
	return s.tx.txn.Define(command, &p.context, append([]string{s.own.TempSchema}, s.SearchPath()...))
}

// checkedSetting returns the command with its parameter's own name, and one value that is valid.
func (s *Session) checkedSetting(c plan.RoleSetting) (*plan.RoleSetting, error) {
	if c.Name == "" {
		return &c, nil
	}
	p, err := findParameter(c.Name)
	if err != nil {
		return nil, err
	}
	var text string
	switch c.Name = p.name; {
	case c.Current:
		text, err = s.Setting(c.Name)
	case c.Values == nil:
		return &c, nil
	default:
		text, err = p.join(c.Values)
	}
	if err == nil {
		_, err = s.settings().current.with(p, text)
	}
	c.Values = []string{text}
	return &c, err
}
