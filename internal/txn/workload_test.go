package txn

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"pghbase/internal/pgerr"
)

// client is one transaction of the workload. It keeps its first error.
type client struct {
	*simulation
	ctx    context.Context
	tx     *Txn
	random *rand.Rand
	name   string
	err    error
}

func (c *client) do(f func(*Statement) error) {
	if c.err != nil {
		return
	}
	var st *Statement
	if st, c.err = c.tx.Statement(c.ctx); c.err == nil {
		defer st.Close()
		c.err = f(st)
	}
}

func (c *client) add(key string, n int) {
	c.do(func(st *Statement) error { return change(c.ctx, st, c.rows, []byte(key), plus(n)) })
}

func (c *client) insert(key string, expect Expect) (written bool) {
	c.do(func(st *Statement) error {
		var b Batch
		b.Row(Op{Table: c.rows, Key: []byte(key), Value: []byte(c.name), Expect: expect}, false)
		results, err := st.Write(c.ctx, &b)
		written = err == nil && results[0].Verdict == Written
		return err
	})
	return written
}

// rename gives some people new names or deletes them, in one statement that skips those whose name is taken.
func (c *client) rename(st *Statement) error {
	reader, err := st.Reader(c.ctx, c.rows)
	if err != nil {
		return err
	}
	var keys [][]byte
	for _, person := range c.random.Perm(6)[:3] {
		keys = append(keys, fmt.Append(nil, "person/", person))
	}
	found, err := reader.Get(c.ctx, keys)
	current := make([]Version, len(keys))
	for _, v := range found {
		current[v.Position] = v
	}
	for err == nil && len(keys) > 0 {
		var b Batch
		for i, key := range keys {
			c.addPerson(&b, key, current[i], strconv.Itoa(c.random.IntN(8)))
		}
		var results []Result
		results, err = st.Write(c.ctx, &b)
		left := 0
		for i, r := range results {
			if r.Verdict == Changed {
				current[i] = r.Current
			}
			if r.Verdict == Changed || r.Verdict == Pending {
				keys[left], current[left] = keys[i], current[i]
				left++
			}
		}
		keys = keys[:left]
	}
	return err
}

func (c *client) addPerson(b *Batch, key []byte, old Version, name string) {
	entries := func(name string, unique Op) {
		unique.Table, unique.Key, unique.Value = c.entries, []byte("name/"+name), key
		b.Add(unique)
		b.Add(Op{Table: c.entries, Key: fmt.Appendf(nil, "by/%s/%s", name, key), Delete: unique.Delete})
	}
	row := Op{Table: c.rows, Key: key, Value: []byte(name), Expect: Absent}
	if old.Stamp != 0 {
		row.Expect, row.Stamp, row.Delete = Unchanged, old.Stamp, name == string(old.Value) || name == "0"
	}
	if b.Row(row, true); old.Stamp != 0 {
		entries(string(old.Value), Op{Delete: true, Expect: Anything})
	}
	if !row.Delete {
		entries(name, Op{Expect: Absent})
	}
}

func (s *simulation) transact(n *node, random *rand.Rand, name string) {
	g, _ := n.running()
	ctx, cancel := context.WithTimeout(s.Context(), stuckAfter)
	defer cancel()
	c := &client{simulation: s, ctx: ctx, tx: g.Begin(), random: random, name: name}
	defer c.tx.Rollback(ctx)
	c.tx.Repeatable = random.IntN(5) == 0
	account := func() string { return fmt.Sprint("account/", random.IntN(accounts)) }
	claim, claimed := fmt.Sprint("claim/", time.Until(s.ends)/(3*time.Second)), false

	c.insert("mark/"+name+"/a", Blind)
	switch amount := random.IntN(20); random.IntN(4) {
	case 0:
		c.do(c.rename)
	case 1:
		claimed = c.insert(claim, Absent)
	case 2:
		mark := c.tx.Savepoint()
		if c.add(account(), 1000); c.err == nil || pgerr.Is(c.err, pgerr.DeadlockDetected) {
			c.err = c.tx.RollbackTo(ctx, mark)
		}
		fallthrough
	default:
		c.add(account(), -amount)
		c.add(account(), amount)
	}
	if strings.HasSuffix(name, "0") || strings.HasSuffix(name, "5") {
		c.add("count", 1)
	}
	c.insert("mark/"+name+"/b", Absent)

	commits := c.err == nil && random.IntN(10) > 0
	if commits {
		c.err = c.tx.Commit(ctx)
	}
	s.tolerate(c.err)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !commits || !pgerr.Is(c.err, pgerr.StatementCompletionUnknown) {
		s.fates[name] = commits && c.err == nil
	}
	if s.fates[name] {
		s.events["committed"]++
	}
	if claimed && commits {
		s.winners[claim] = append(s.winners[claim], name)
	}
}
