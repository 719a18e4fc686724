package hbase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"pghbase/internal/pgerr"
)

// actions has the letters of HBase's shell, in the order of Permission.Action.
const actions = "RWXCA"

// ownActions are those that a gateway needs in its own namespace.
const ownActions = "RWC"

// permission writes a Permission. Its scope is a table, @namespace, or empty for everything.
func (m *message) permission(scope, letters string) {
	const global, ofNamespace, ofTable = 1, 2, 3
	kind, actionField := uint64(global), protowire.Number(1)
	namespace, isNamespace := strings.CutPrefix(scope, "@")
	if isNamespace {
		kind, actionField = ofNamespace, 2
	} else if scope != "" {
		kind, actionField = ofTable, 4
	}
	m.uint(1, kind)
	m.nest(protowire.Number(kind+1), func() {
		switch kind {
		case ofNamespace:
			m.string(1, namespace)
		case ofTable:
			m.nest(1, func() { m.tableName(scope) })
		}
		for _, letter := range letters {
			m.uint(actionField, uint64(strings.IndexRune(actions, letter)))
		}
	})
}

func (m *message) tableName(table string) {
	name := parseTableName(table)
	m.bytes(1, name.GetNamespace())
	m.bytes(2, name.GetQualifier())
}

// may reports for each scope whether we have a permission there.
func (s *Store) may(ctx context.Context, letter rune, scopes ...string) (allowed []bool, _ error) {
	var question message
	for _, scope := range scopes {
		question.nest(2, func() { question.permission(scope, string(letter)) })
	}
	answer, err := s.tellMaster(ctx, "HasUserPermissions", question)
	for f := (fields{rest: answer}); f.find(1); {
		allowed = append(allowed, f.uint != 0)
	}
	if err == nil && len(allowed) != len(scopes) {
		err = errMalformed
	}
	return allowed, err
}

// repeated asks the master a question with no fields, whose answer is a list.
func (s *Store) repeated(ctx context.Context, name string) (list []fields, _ error) {
	answer, err := s.tellMaster(ctx, name, nil)
	for f := (fields{rest: answer}); f.find(1); {
		list = append(list, f)
	}
	return list, err
}

func (s *Store) tableNames(ctx context.Context) (tables []string, _ error) {
	names, err := s.repeated(ctx, "GetTableNames")
	for _, name := range names {
		tables = append(tables, fmt.Sprintf("%s:%s", field(name.bytes, 1).bytes, field(name.bytes, 2).bytes))
	}
	return tables, err
}

func (d doctor) checkPermissions(ctx context.Context, namespace string) {
	const authorization = 2
	capabilities, err := d.repeated(ctx, "getSecurityCapabilities")
	if err != nil || !slices.ContainsFunc(capabilities, func(f fields) bool { return f.uint == authorization }) {
		d.check("Permissions", "HBase's AccessController is off", err)
		return
	}
	state, err := d.ownNamespace(ctx, namespace)
	d.check("Namespace "+namespace, state, err)
	state, err = d.usersTables(ctx, namespace)
	d.check("Other tables", state, err)
}

// user is who HBase's default rules take us for.
func (d doctor) user() string {
	if d.login == nil {
		return d.config.User
	}
	principal := d.login.Principal()
	return principal[:strings.IndexAny(principal, "/@")]
}

func (d doctor) ownNamespace(ctx context.Context, namespace string) (string, error) {
	names, err := d.repeated(ctx, "ListNamespaces")
	if err != nil {
		return "", err
	}
	grant := fmt.Sprintf("grant '%s', '%s', '@%s'", d.user(), ownActions, namespace)
	if !slices.ContainsFunc(names, func(f fields) bool { return string(f.bytes) == namespace }) {
		if allowed, err := d.may(ctx, 'A', ""); err != nil || allowed[0] {
			return "will be created at the first start", err
		}
		return "", pgerr.New(pgerr.InsufficientPrivilege, "it does not exist, and %s may not create it", d.user()).
			WithHint("In HBase's shell, run: create_namespace '%s'; %s", namespace, grant)
	}
	var lacking []rune
	for _, letter := range ownActions {
		if allowed, err := d.may(ctx, letter, "@"+namespace); err != nil {
			return "", err
		} else if !allowed[0] {
			lacking = append(lacking, letter)
		}
	}
	if len(lacking) > 0 {
		return "", pgerr.New(pgerr.InsufficientPrivilege, "%s lacks the permissions %s", d.user(), string(lacking)).WithHint("In HBase's shell, run: %s", grant)
	}
	return d.user() + " may read, write and create tables", nil
}

// usersTables counts the tables that HBase lists for us, which are those where we have any permission.
func (d doctor) usersTables(ctx context.Context, namespace string) (string, error) {
	tables, err := d.tableNames(ctx)
	if err != nil {
		return "", err
	}
	tables = slices.DeleteFunc(tables, func(table string) bool { return strings.HasPrefix(table, namespace+":") })
	counts := map[rune]int{}
	for _, letter := range "RW" {
		allowed, err := d.may(ctx, letter, tables...)
		if err != nil {
			return "", err
		}
		counts[letter] = len(slices.DeleteFunc(allowed, func(yes bool) bool { return !yes }))
	}
	return fmt.Sprintf("%s may read %d and write %d", d.user(), counts['R'], counts['W']), nil
}
