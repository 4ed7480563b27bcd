package doctor

import (
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/quota"
)

// checkQuota never fails, since botmux cannot tell whether the tenant is a free one.
func checkQuota(report reporter, calls control.LarkCalls) {
	switch {
	case calls.Month == "":
		report.unknown("Lark calls", "the running daemon is of a release that does not count them: restart it")
	case calls.Count >= quota.NearlySpent:
		report.warn("Lark calls", calls.String()+"\nOnce they are spent, replies wait for the next month: if yours is free, raise its plan")
	default:
		report.pass("Lark calls", calls.String())
	}
}
