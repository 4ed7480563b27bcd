package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/store"
)

func (e exam) state(ctx context.Context, dir string, secrets []string) {
	database := filepath.Join(dir, "botmux.db")
	var loose error
	for _, path := range append(secrets, dir, database, filepath.Join(dir, convstream.FileName)) {
		switch info, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			loose = errors.Join(loose, fmt.Errorf("%w: run botmux as its owner, or change state_dir", err))
		case info.Mode().Perm()&0o077 != 0:
			loose = errors.Join(loose, fmt.Errorf("%s is open to other users: run chmod go= on it", path))
		}
	}
	e.judge("file modes", loose, "private")

	if _, err := os.Stat(database); errors.Is(err, fs.ErrNotExist) {
		e(Finding{"database", Passed, "none yet; the first run makes it"})
	} else {
		e.judge("database", store.Check(dir), database)
	}
	e.judge("streams", convstream.Check(ctx, dir), "no damage")
}

// oldestClaude is the oldest release that the tests run.
var oldestClaude = []int{2, 1, 123}

// claude never repeats what Claude printed, which may hold a proxy's password.
func (e exam) claude(ctx context.Context, c config.Claude) {
	ask := func(args ...string) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, c.Command, args...)
		cmd.WaitDelay = time.Second
		return cmd.Output()
	}
	v := make([]int, 3)
	out, err := ask("--version")
	if err == nil {
		_, err = fmt.Sscanf(string(out), "%d.%d.%d", &v[0], &v[1], &v[2])
	}
	version := func(v []int) string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }
	if err != nil {
		err = fmt.Errorf("`%s --version` gave no version (%w): install Claude Code, or mend claude.command", c.Command, err)
	} else if slices.Compare(v, oldestClaude) < 0 {
		err = fmt.Errorf("%s is older than %s: run `claude update`", version(v), version(oldestClaude))
	}
	if !e.judge("claude", err, version(v)) {
		return
	}

	var auth struct {
		LoggedIn   bool
		AuthMethod string
	}
	out, _ = ask("auth", "status") // it exits with 1 when signed out
	if json.Unmarshal(out, &auth) != nil {
		e(Finding{"sign-in", Unknown, "`claude auth status` printed no JSON: run it yourself"})
		return
	}
	if !auth.LoggedIn {
		err = errors.New("claude is not signed in: run `claude auth login` as this user")
	}
	e.judge("sign-in", err, "by "+auth.AuthMethod)
}

func (e exam) lark(ctx context.Context, app config.Lark) {
	client := lark.New(lark.Config(app), zap.NewNop(), nil)
	if !e.judge("credentials", client.Probe(ctx), "Lark knows "+app.AppID+", and it has a bot") {
		return
	}
	if err := client.CheckScopes(ctx); err == nil || errors.Is(err, lark.ErrScopes) {
		e.judge("scopes", err, "all granted")
	} else {
		e(Finding{"scopes", Unknown, err.Error()})
	}
}

func (e exam) daemon(ctx context.Context, stateDir string, supervised bool) {
	status, err := control.Client(stateDir).Status(ctx)
	switch down := errors.Is(err, control.ErrDown); {
	case down && !supervised:
		e(Finding{"daemon", Unknown, "not running, so its connection and replies are unchecked: start it with `botmux run`"})
		return
	case down:
		err = errors.New("not running: mend what failed above, then run `botmux service install`")
	}
	if !e.judge("daemon", err, fmt.Sprint("pid ", status.PID)) {
		return
	}
	failIf := func(broken bool, format string, args ...any) error {
		if broken {
			return fmt.Errorf(format, args...)
		}
		return nil
	}
	link, backlog := status.Connection, status.Backlog
	e.judge("connection", failIf(!link.Connected, "%s; botmux keeps trying, so if this lasts, check the network and the proxy", link.Problem), "connected")
	e.judge("replies", failIf(backlog.Parked > 0, "%d parked: %s; then restart botmux, or write in that chat", backlog.Parked, backlog.Reason),
		fmt.Sprintf("%d on their way, none parked", backlog.Waiting))
	e.judge("transcripts", failIf(status.UnreadableLines > 0,
		"%d unreadable lines since the start; the log names the conversation: if Claude Code was upgraded, upgrade botmux too", status.UnreadableLines),
		"every line was read")
}
