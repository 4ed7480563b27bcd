package tenant

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
)

// maxClockOffset is how far the stamps of messages may be from the Date of responses, by which botmux knows Lark's clock.
// It is well within the minute by which one search for missed messages overlaps the last.
const maxClockOffset = 10 * time.Second

// checkApp tries what needs no message. It reports whether the test can go on.
func checkApp(ctx context.Context, client *lark.Client, report *report) bool {
	connection := report.assume("connection", "Lark pushes events over the long connection")
	if !client.Link().Connected {
		connection.broken("the daemon is not connected, so nothing else was tried", "`botmux status` says why")
		return false
	}
	connection.held("the daemon is connected")
	checkGrants(report.assume("scopes", "The app has every scope that botmux needs"), client.Scopes(ctx))
	checkGrants(report.assume("events", "The app is subscribed to messages, recalls and clicks"), client.Subscriptions(ctx))
	return true
}

func checkGrants(a assumption, grants lark.Grants) {
	var missing []string
	for _, need := range grants.Missing {
		missing = append(missing, need.Name)
	}
	switch {
	case grants.Unlisted != nil:
		a.report.note(a.name, "Lark does not list the app's "+a.name+", so only the checks below can tell")
	case len(missing) > 0:
		a.broken("it lacks "+strings.Join(missing, ", "), "run `botmux setup --repair`")
	default:
		a.held(fmt.Sprintf("Lark lists all %d", len(grants.Granted)))
	}
}

// checkOpening sends the first card, whose stamp also shows Lark's clock. It reports whether the test can go on.
func checkOpening(ctx context.Context, thread *thread, owner chat.UserID, report *report) bool {
	message := report.assume("message", "The bot can write to the owner")
	asked := time.Now()
	err := thread.open(ctx, owner)
	answered := time.Now()
	if err != nil {
		message.failed("nothing else was tried, since the first card", err)
		return false
	}
	message.held("a card is in their direct chat, and the rest goes into its thread")

	// The card was stamped at some moment of the call, so its middle is off by at most half of it.
	uncertainty := answered.Sub(asked) / 2
	checkClock(report, thread.began.Sub(asked.Add(uncertainty)), thread.lark.ClockAhead(), uncertainty)
	return true
}

// checkClock is told how far a message's stamp and the Date of responses are ahead of this machine's clock.
func checkClock(report *report, stampAhead, dateAhead, uncertainty time.Duration) {
	clock := report.assume("clock", fmt.Sprintf("Lark stamps messages within %.0f s of the Date of its responses", maxClockOffset.Seconds()))
	observed := "the stamp is " + describeOffset(stampAhead-dateAhead)
	if (stampAhead - dateAhead).Abs() > maxClockOffset {
		clock.broken(observed, "if a proxy rewrites Lark's responses, set its clock; otherwise "+fixByReport)
	} else {
		clock.held(observed)
	}
	report.note("clock", fmt.Sprintf("Compared with this machine's clock, Lark's is %s, give or take %s",
		describeOffset(stampAhead), uncertainty.Round(time.Millisecond)))
}

func describeOffset(ahead time.Duration) string {
	if ahead < 0 {
		return (-ahead).Round(time.Millisecond).String() + " behind"
	}
	return ahead.Round(time.Millisecond).String() + " ahead"
}
