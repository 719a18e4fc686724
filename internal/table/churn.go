package table

import "sync"

// Churn counts, by table ID, the rows whose old or aborted versions vacuum has
// yet to hear of. Its zero value is ready, and safe for concurrent use.
type Churn struct {
	mu   sync.Mutex
	rows map[uint32]int64
}

// Add counts rows of a table.
func (c *Churn) Add(table uint32, rows int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rows == nil {
		c.rows = map[uint32]int64{}
	}
	c.rows[table] += rows
}

// Take returns the counts, and starts again from none.
func (c *Churn) Take() map[uint32]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	rows := c.rows
	c.rows = nil
	return rows
}
