package catalog

// Index is a secondary index of an owned or mapped table.
type Index struct {
	ID   uint32
	Name string
	Keys []IndexKey
	// Include names further columns whose values the entries hold.
	Include []string `json:",omitempty"`
	// Where is a SQL condition that rows must pass to have an entry, or empty.
	Where  string `json:",omitempty"`
	Unique bool
	// Constraint says that the index stands for a UNIQUE constraint of its name.
	Constraint bool
	State      IndexState
	// Storage numbers the place of the entries. REINDEX takes a new one.
	Storage uint64
	// Memo numbers the place where the index of a mapped table notes how far it has followed it.
	Memo uint64 `json:",omitempty"`
	// AllVersions marks the index of a mapped table whose cells may be deleted. It
	// has an entry for every stored version of its one column.
	AllVersions bool `json:",omitempty"`
	// Builder is the gateway that is building the index, until it is Readable.
	Builder uint64 `json:",omitempty"`
	// Replaces is the ID of the index whose place this one takes when REINDEX has built it.
	Replaces uint32 `json:",omitempty"`
}

// IndexKey is one term of an index's order.
type IndexKey struct {
	// SQL is an expression over the table's columns, most often one's quoted name.
	SQL              string
	Desc, NullsFirst bool
}

// IndexState says what writers and readers do with an index.
type IndexState string

// A new index passes through these in order, unless its table is new too.
const (
	// DeleteOnly has writers remove entries but add none.
	DeleteOnly IndexState = "delete-only"
	// Maintained has writers keep entries, while older rows may still lack theirs.
	Maintained IndexState = "maintained"
	Readable   IndexState = "readable"
)
