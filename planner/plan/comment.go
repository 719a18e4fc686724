package plan

// Comment is COMMENT ON.
type Comment struct {
	// Object is the kind as the statement spells it, such as FOREIGN TABLE.
	Object string
	// Name is the object's, or for a COLUMN or a CONSTRAINT its table's, and Part is then its own.
	Name Name
	Part string
	// Text is empty to remove the comment.
	Text string
}
