package bind

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"pghbase/catalog"
	"pghbase/internal/expr"
	"pghbase/internal/pgerr"
	"pghbase/internal/types"
	"pghbase/planner/plan"
)

// counterLimits has the largest value of each type that a sequence may have.
var counterLimits = map[types.OID]int64{types.Int2: math.MaxInt16, types.Int4: math.MaxInt32, types.Int8: math.MaxInt64}

func newSequence(name plan.Name, oid types.OID) *catalog.Table {
	return &catalog.Table{Schema: name.Schema, Name: name.Name, Kind: catalog.Sequence, Counter: &catalog.Counter{Type: oid, Increment: 1, Cache: 1}}
}

func (b *binder) createSequence(s *ast.CreateSeqStmt) *plan.CreateTable {
	def := newSequence(b.newName(s.Sequence), types.Int8)
	b.sequenceOptions(def, s.Options)
	return &plan.CreateTable{Definition: plan.Definition{Table: def}, IfNotExists: s.IfNotExists}
}

func (b *binder) alterSequence(s *ast.AlterSeqStmt) *plan.AlterTable {
	a := b.altered(s.Sequence, ast.ObjectType_OBJECT_SEQUENCE, s.MissingOk)
	if a.Old != nil && !b.failed() {
		b.sequenceOptions(a.Table, s.Options)
	}
	return a
}

// sequenceOptions applies the options of a new or an altered sequence. RESTART clears its Storage.
func (b *binder) sequenceOptions(def *catalog.Table, list []*ast.Node) {
	c, isNew, options := def.Counter, def.ID == 0, map[string]*ast.DefElem{}
	for _, n := range list {
		option := n.GetDefElem()
		if options[option.Defname] != nil || option.Defname == "as" && isNew && c.Identity {
			b.fail(option.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		if options[option.Defname] = option; option.Defname == "sequence_name" && isNew && c.Identity {
			name := b.dottedName(words(option.Arg.GetList().Items))
			b.refuse(option.Location, feature{"an identity sequence outside its table's schema", name.Schema != "" && name.Schema != def.Schema})
			def.Name = name.Name
			continue
		}
		b.refuse(option.Location, feature{"the sequence option " + strings.ToUpper(option.Defname), !slices.Contains(
			[]string{"as", "increment", "minvalue", "maxvalue", "start", "restart", "cache", "cycle", "owned_by"}, option.Defname)})
	}
	// set takes an option's number. One without, or none in a new sequence, gives the default.
	set := func(field *int64, name string, fallback int64) {
		if option := options[name]; option.GetArg() != nil {
			*field = b.literal(option.Location, text(types.Unknown, word(option.Arg)), types.Int8.Type()).Value.Int
		} else if option != nil || isNew {
			*field = fallback
		}
	}
	if option := options["as"]; option != nil {
		b.retype(c, b.typeName(option.Arg.GetTypeName()).OID)
	}
	set(&c.Increment, "increment", 1)
	set(&c.Cache, "cache", 1)
	lowest, highest, start := int64(1), counterLimits[c.Type], &c.Min
	if c.Increment < 0 {
		lowest, highest, start = -highest-1, -1, &c.Max
	}
	set(&c.Min, "minvalue", lowest)
	set(&c.Max, "maxvalue", highest)
	set(&c.Start, "start", *start)
	if set(&c.First, "restart", c.Start); options["restart"] != nil {
		def.Storage = 0
	}
	if option := options["cycle"]; option != nil {
		c.Cycle = b.flag(option)
	}
	if option := options["owned_by"]; option != nil {
		b.ownedBy(def, words(option.Arg.GetList().Items))
	}
	b.checkCounter(c)
}

// retype moves the bounds that were the old type's to the new type's.
func (b *binder) retype(c *catalog.Counter, oid types.OID) {
	limit, counts := counterLimits[oid]
	if !counts {
		b.fail(nowhere, pgerr.InvalidParameterValue, "sequence type must be smallint, integer, or bigint")
	}
	if c.Max == counterLimits[c.Type] {
		c.Max = limit
	}
	if c.Min == -counterLimits[c.Type]-1 {
		c.Min = -limit - 1
	}
	c.Type = oid
}

func (b *binder) checkCounter(c *catalog.Counter) {
	invalid := func(format string, args ...any) { b.fail(nowhere, pgerr.InvalidParameterValue, format, args...) }
	switch limit := counterLimits[c.Type]; {
	case c.Increment == 0:
		invalid("INCREMENT must not be zero")
	case c.Max > limit || c.Max < -limit-1:
		invalid("MAXVALUE (%d) is out of range for sequence data type %s", c.Max, c.Type.Type())
	case c.Min > limit || c.Min < -limit-1:
		invalid("MINVALUE (%d) is out of range for sequence data type %s", c.Min, c.Type.Type())
	case c.Min >= c.Max:
		invalid("MINVALUE (%d) must be less than MAXVALUE (%d)", c.Min, c.Max)
	case c.Cache <= 0:
		invalid("CACHE (%d) must be greater than zero", c.Cache)
	}
	if err := c.Admits("START", c.Start); err != nil {
		b.report(nowhere, err)
	}
}

func (b *binder) ownedBy(def *catalog.Table, parts []string) {
	c, last := def.Counter, len(parts)-1
	switch {
	case c.Identity:
		b.fail(nowhere, pgerr.FeatureNotSupported, "cannot change ownership of identity sequence")
		return
	case last == 0 && parts[0] == "none":
		c.Table, c.Column = 0, 0
		return
	case last == 0:
		b.report(nowhere, pgerr.New(pgerr.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE."))
		return
	}
	name := b.dottedName(parts[:last])
	switch t := b.table(&ast.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: nowhere}); {
	case t == nil:
	case t.Def().Kind == catalog.Sequence || t.Def().Object() == "materialized view":
		b.fail(nowhere, pgerr.WrongObjectType, "sequence cannot be owned by relation %q", name.Name)
	case b.Rights != nil && t.Def().Owner != cmp.Or(def.Owner, b.Rights.Role.ID):
		b.fail(nowhere, pgerr.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to")
	case t.Def().Schema != def.Schema:
		b.fail(nowhere, pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	default:
		if i := b.ordinal(t.Def(), parts[last], nowhere); i >= 0 {
			c.Table, c.Column = t.Def().ID, t.Def().Columns[i].ID
		}
	}
}

// takesSequence lists the functions whose first argument names a sequence.
var takesSequence = []string{"nextval", "currval", "setval"}

// sequenceArgument binds a literal name as the sequence's ID, and has a definition
// store it so: it then follows a rename. Any other name is looked up at each call.
func (b *binder) sequenceArgument(n *ast.Node) *expr.Expr {
	if cast := n.GetTypeCast(); cast != nil && slices.Contains(words(cast.TypeName.Names), "regclass") {
		n = cast.Arg
	}
	literal := n.GetAConst()
	if literal.GetSval() == nil || b.Catalog == nil {
		return b.expr(n)
	}
	schema, name, err := catalog.SplitName(literal.GetSval().Sval)
	if err != nil {
		return b.report(literal.Location, err)
	}
	t := b.anyTable(&ast.RangeVar{Schemaname: schema, Relname: name, Location: literal.Location})
	if t == nil {
		return null(types.Regclass.Type())
	}
	id := t.Def().ID
	b.sequences, b.readsTemporary = append(b.sequences, id), b.readsTemporary || t.Def().Schema == b.TempSchema
	b.freeze(literal.Location, oliphant.MakeAConstIntNode(int64(id), literal.Location))
	return integer(types.Regclass, int(id))
}
