package catalog

// Statistics is what a sample showed of a table.
type Statistics struct {
	Rows float64
}
