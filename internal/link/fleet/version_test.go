package fleet

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the list of what crosses the link")

// describe adds a line for each field that a type and those within it have in JSON.
func describe(t reflect.Type, seen map[reflect.Type]bool, lines *strings.Builder) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || seen[t] || t.Implements(reflect.TypeFor[json.Marshaler]()) {
		return
	}
	seen[t] = true
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fmt.Fprintf(lines, "%s.%s %s\n", t.Name(), cmp.Or(name, field.Name), field.Type)
	}
	for field := range t.Fields() {
		describe(field.Type, seen, lines)
	}
}

func TestWhatCrossesTheLinkDoesNotChangeUnnoticed(t *testing.T) {
	var lines strings.Builder
	seen := map[reflect.Type]bool{}
	for _, value := range []any{envelope{}, greeting{}, welcome{}, application{}, Admission{}, chat.Input{}, chat.Update{}, chat.Query{}, chat.Answer{}} {
		describe(reflect.TypeOf(value), seen, &lines)
	}
	path := fmt.Sprintf("testdata/version-%d.txt", version)
	if *rewrite {
		check(t, os.WriteFile(path, []byte(lines.String()), 0o600))
	}
	if known, _ := os.ReadFile(path); string(known) != lines.String() {
		t.Errorf("%s is out of date. If a machine with the last release would misread the change, raise version. Then run this test with -rewrite", path)
	}
}
