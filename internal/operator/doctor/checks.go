package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/store"
)

func checkStateDir(ctx context.Context, report reporter, dir string, secretFiles []string) {
	database := filepath.Join(dir, store.FileName)
	var notPrivate error
	for _, path := range append(secretFiles, dir, database, filepath.Join(dir, convstream.FileName)) {
		notPrivate = errors.Join(notPrivate, checkPrivate(path))
	}
	report.result("file modes", notPrivate, "private")

	if _, err := os.Stat(database); errors.Is(err, fs.ErrNotExist) {
		report.pass("database", "none yet; the first run makes it")
	} else {
		report.result("database", store.Check(dir), database)
	}
	report.result("streams", convstream.Check(ctx, dir), "no damage")
}

func checkPrivate(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%w: run botmux as its owner, or change state_dir", err)
	case info.Mode().Perm()&0o077 != 0:
		return fmt.Errorf("%s is open to other users: run chmod go= on it", path)
	}
	return nil
}

func checkLark(ctx context.Context, report reporter, app config.Lark) {
	client := lark.New(lark.Config(app), zap.NewNop(), nil)
	err := client.Probe(ctx)
	report.result("credentials", err, "Lark knows "+app.AppID+", and it has a bot")
	if err != nil {
		return
	}
	checkGrants(report, "scopes", client.Scopes(ctx), "all granted")
	checkGrants(report, "events", client.Subscriptions(ctx), "all subscribed, and the callback too")
}

func checkGrants(report reporter, check string, grants lark.Grants, success string) {
	if grants.Unlisted != nil {
		report.unknown(check, grants.Err().Error())
		return
	}
	report.result(check, grants.Err(), success)
}

// checkDaemon judges the daemon's status, or the error that came in its place.
func checkDaemon(report reporter, status control.Status, err error, hasService bool) {
	isDown := errors.Is(err, control.ErrDown)
	switch {
	case isDown && !hasService:
		report.unknown("daemon", "not running, so its connection and replies are unchecked: start it with `botmux run`")
		return
	case isDown:
		report.fail("daemon", "not running: mend what failed above, then run `botmux service install`")
		return
	case err != nil:
		report.fail("daemon", err.Error())
		return
	}
	failIf := func(check string, hasFailed bool, failure, success string) {
		if hasFailed {
			report.fail(check, failure)
		} else {
			report.pass(check, success)
		}
	}
	problems, connection, backlog := status.AllProblems(), status.Connection, status.Backlog
	failIf("daemon", len(problems) > 0, strings.Join(problems, "\n"), fmt.Sprint("pid ", status.PID))
	if !status.IsHost() {
		failIf("connection", !connection.Connected,
			connection.Problem+"; botmux keeps trying, so if this lasts, check the network and the proxy",
			"connected")
		failIf("replies", backlog.Parked > 0,
			fmt.Sprintf("%d parked: %s; then restart botmux, or write in that chat", backlog.Parked, backlog.Reason),
			fmt.Sprintf("%d on their way, none parked", backlog.Waiting))
		checkQuota(report, status.LarkCalls)
	}
	failIf("transcripts", status.UnreadableLines > 0,
		fmt.Sprintf("%d unreadable lines since the start; the log names the conversation: if its agent was upgraded, upgrade botmux too", status.UnreadableLines),
		"every line was read")
}
