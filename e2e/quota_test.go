package e2e

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/store"
)

func TestTheMonthsCallsAddUpAcrossRestartsUntilDoctorWarns(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	const earlier = 7_900
	month := store.MonthOf(time.Now())
	save := func(calls int) {
		st, err := store.Open(w.StateDir)
		w.check(err)
		w.check(st.Front().Update(func(tx *store.FrontTx) error { return tx.SaveLarkCalls(month, calls) }))
		w.check(st.Close())
	}
	save(earlier)
	for starts := 1; starts <= 2; starts++ {
		if starts > 1 {
			w.Stop(syscall.SIGTERM)
		}
		w.start()
		w.reply(w.say("/help"), "/status")
		w.wait("every call to be counted", func() bool {
			hasListedGrants := w.Sim.Count(larksim.APIApp) == 2*starts
			return hasListedGrants && w.status().LarkCalls.Count == earlier+w.Sim.Count()-w.Sim.Count(larksim.APIBootstrap)
		})
	}
	w.wantWords(w.cli("status"), "Lark calls: 79", fmt.Sprintf(" in %s; a free tenant has 10000 a month", month))
	w.diagnose("", "ok    Lark calls")

	w.Stop(syscall.SIGTERM)
	save(8_000)
	w.start()
	w.diagnose("", "warn  Lark calls", "raise its plan")
}
