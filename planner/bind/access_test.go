package bind

import (
	"testing"

	"pghbase/catalog"
	"pghbase/internal/function"
	"pghbase/internal/pgerr"
)

func TestWhatIsNotProvidedForIsDenied(t *testing.T) {
	type newCommand struct{}
	anyone := &Context{Rights: new(catalog.Snapshot).PublicRights()}
	for name, use := range map[string]func(*binder){
		"a command":               func(b *binder) { b.allowCommand(&newCommand{}, "NEW") },
		"a function with effects": func(b *binder) { b.allowCall(&function.Func{Name: "new", Volatility: function.Volatile}) },
		"a function of our own":   func(b *binder) { b.allowCall(&function.Func{Name: "pghbase_new"}) },
		"a function on HBase":     func(b *binder) { b.allowCall(&function.Func{Name: "hbase_new"}) },
		"a table with no owner":   func(b *binder) { b.allowReading(&catalog.Table{Kind: catalog.Mapped}) },
	} {
		b := newBinder(anyone, nil)
		if use(b); !pgerr.Is(b.denied, pgerr.InsufficientPrivilege) {
			t.Errorf("%s: got %v", name, b.denied)
		}
	}
}
