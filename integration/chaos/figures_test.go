package chaos

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// tally is the steps of a workload, or those taken during one kind of fault.
type tally struct {
	steps  int
	errors map[string]int
	// lasted sums the faults' own times. A recovery runs from their end until every client has worked again.
	lasted     time.Duration
	recoveries []time.Duration
}

type tallies map[string]*tally

func (ts tallies) of(name string) *tally {
	if ts[name] == nil {
		ts[name] = &tally{errors: map[string]int{}}
	}
	return ts[name]
}

type figures struct{ byFault, byWorkload tallies }

func newFigures() figures { return figures{tallies{}, tallies{}} }

func (f figures) noteStep(fault, workload string, err error) {
	for _, t := range []*tally{f.byFault.of(fault), f.byWorkload.of(workload)} {
		if t.steps++; err != nil {
			t.errors[cmp.Or(string(codeOf(err)), "no connection")]++
		}
	}
}

func (f figures) noteFault(name string, lasted, recovery time.Duration) {
	t := f.byFault.of(name)
	t.lasted, t.recoveries = t.lasted+lasted, append(t.recoveries, recovery)
}

func (t *tally) describeErrors() string {
	var counts []string
	for _, code := range slices.Sorted(maps.Keys(t.errors)) {
		counts = append(counts, fmt.Sprintf("%s: %d", code, t.errors[code]))
	}
	return cmp.Or(strings.Join(counts, ", "), "none")
}

func (f figures) print(to io.Writer) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Fault\tTimes\tMean length\tMedian recovery\tLongest\tSteps\tErrors")
	for _, kind := range slices.Concat(faults, slowFaults) {
		if t := f.byFault.of(kind.name); len(t.recoveries) > 0 {
			slices.Sort(t.recoveries)
			n := len(t.recoveries)
			fmt.Fprintf(table, "%s\t%d\t%.1f s\t%.1f s\t%.1f s\t%d\t%s\n", kind.name, n, t.lasted.Seconds()/float64(n),
				t.recoveries[n/2].Seconds(), t.recoveries[n-1].Seconds(), t.steps, t.describeErrors())
		}
	}
	fmt.Fprintln(table, "\nWorkload\tSteps\tErrors")
	for _, name := range slices.Sorted(maps.Keys(f.byWorkload)) {
		fmt.Fprintf(table, "%s\t%d\t%s\n", name, f.byWorkload[name].steps, f.byWorkload[name].describeErrors())
	}
	return table.Flush()
}

// machineLoad helps to tell a fault of the gateway's from want of a processor.
func machineLoad() string {
	text, _ := os.ReadFile("/proc/loadavg") // only Linux has it
	load, _, _ := strings.Cut(string(text), " ")
	return "load " + cmp.Or(load, "unknown")
}
