package control

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestFindingsComeAsTheyAreMadeAndEveryEndingIsToldApart(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(f fake, interrupt, stopDaemon func())
		want string
	}{
		"it runs to its end": {func(f fake, _, _ func()) { f.decisions <- nil }, "<nil>"},
		"it fails":           {func(f fake, _, _ func()) { f.decisions <- json.RawMessage("disk full") }, "disk full"},
		"the daemon stops":   {func(_ fake, _, stopDaemon func()) { stopDaemon() }, "daemon stopped before"},
		"the caller leaves":  {func(f fake, interrupt, _ func()) { interrupt(); <-f.left }, "context canceled"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			f, stop := start(t, dir)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			var checks []string
			err := Client(dir).TestLark(ctx, LarkTest{Owner: "ou_ann"}, func(finding Finding) {
				checks = append(checks, finding.Check)
				c.end(f, interrupt, stop)
			})
			if !strings.Contains(fmt.Sprint(err), c.want) || fmt.Sprint(checks) != fmt.Sprintf("[%d tests with ou_ann]", os.Getpid()) {
				t.Errorf("%q, %v", checks, err)
			}
		})
	}
}
