package system

import (
	"strings"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/bind"
)

var quote = function.QuoteIdentifier

// NameOf implements types.Objects.
func (c *Context) NameOf(alias types.OID, id uint32) string {
	name := ""
	switch alias {
	case types.Regclass:
		if k := c.Class(id); k != nil {
			return c.shortName(k)
		}
	case types.Regtype:
		return pseudoTypeName(types.OID(id))
	case types.Regproc, types.Regprocedure:
		return routineName(id, alias == types.Regprocedure)
	case types.Regnamespace:
		name = c.SchemaName(id)
	case types.Regrole:
		name = c.RoleName(id)
	}
	if name == "" {
		return ""
	}
	return quote(name)
}

// Find implements types.Objects.
func (c *Context) Find(alias types.OID, text string) (uint32, error) {
	switch alias {
	case types.Regclass:
		k, err := c.FindClass(text)
		if err != nil {
			return 0, err
		}
		return k.OID, nil
	case types.Regtype:
		oid, err := findType(text)
		return uint32(oid), err
	case types.Regproc, types.Regprocedure:
		return findRoutine(text, alias == types.Regprocedure)
	}
	qualifier, name, err := catalog.SplitName(text)
	switch {
	case err != nil || qualifier != "":
		return 0, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	case alias == types.Regrole:
		return found(c.RoleOID(name), pgerr.UndefinedObject, "role", name)
	}
	return found(c.SchemaOID(name), pgerr.InvalidSchemaName, "schema", name)
}

func found(oid uint32, missing pgerr.Code, object, name string) (uint32, error) {
	if oid == 0 {
		return 0, pgerr.New(missing, "%s %q does not exist", object, name)
	}
	return oid, nil
}

// FindClass returns the relation or index that a text such as public."Logs" names.
func (c *Context) FindClass(text string) (*Class, error) {
	schema, name, err := catalog.SplitName(strings.TrimPrefix(text, c.databasePrefix(text)))
	if err != nil {
		return nil, err
	}
	var k *Class
	switch schema {
	case "":
		k = c.unqualified(name)
	case catalog.Temporary:
		k = c.objects().classByName[[2]string{c.TempSchema, name}]
	default:
		if _, err := found(c.SchemaOID(schema), pgerr.InvalidSchemaName, "schema", schema); err != nil {
			return nil, err
		}
		if err := c.Rights().NeedSchema(schema, catalog.Usage); err != nil {
			return nil, err
		}
		k = c.objects().classByName[[2]string{schema, name}]
	}
	if k == nil {
		return nil, pgerr.New(pgerr.UndefinedTable, "relation %q does not exist", strings.TrimPrefix(schema+"."+name, "."))
	}
	return k, nil
}

// databasePrefix returns the first of a name's three parts, with its dot, if that is the database.
func (c *Context) databasePrefix(text string) string {
	first, rest, _ := strings.Cut(text, ".")
	if _, database, _ := catalog.SplitName(first); database == c.Session.Database() {
		if schema, _, _ := catalog.SplitName(rest); schema != "" {
			return first + "."
		}
	}
	return ""
}

func (c *Context) unqualified(name string) *Class {
	for _, schema := range c.lookupOrder() {
		if k := c.objects().classByName[[2]string{schema, name}]; k != nil {
			return k
		}
	}
	return nil
}

// shortName has the schema only if the name alone would not find the relation.
func (c *Context) shortName(k *Class) string {
	if c.unqualified(k.Name) == k {
		return quote(k.Name)
	}
	return c.qualifiedName(k)
}

func (c *Context) qualifiedName(k *Class) string {
	if k.Table.Schema == c.TempSchema {
		return catalog.Temporary + "." + quote(k.Name)
	}
	return quote(k.Table.Schema) + "." + quote(k.Name)
}

// pseudoTypes has those that only the arguments and results of functions have.
var pseudoTypes = map[types.OID]string{
	function.Any: "any", function.AnyElement: "anyelement", function.AnyNonArray: "anynonarray",
	function.AnyCompatible: "anycompatible", function.AnyCompatibleArray: "anycompatiblearray",
	cstringType: "cstring", internalType: "internal", 2279: "trigger", 3838: "event_trigger",
}

const cstringType, internalType types.OID = 2275, 2281

func pseudoTypeName(oid types.OID) string {
	if name := pseudoTypes[oid]; name != "" {
		return quote(name)
	}
	return ""
}

// typeName is what format_type calls a type that exists.
func typeName(oid types.OID) string {
	if types.Known(oid) {
		return oid.Type().String()
	}
	return pseudoTypeName(oid)
}

func findType(text string) (types.OID, error) {
	if schema, name, err := catalog.SplitName(text); err == nil && (schema == "" || schema == catalog.PgCatalog) {
		for oid := range pseudoTypes {
			if pseudoTypes[oid] == name {
				return oid, nil
			}
		}
	}
	t, err := bind.TypeNamed(text)
	return t.OID, err
}
