package e2e

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	_ "modernc.org/sqlite" // the driver

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// child is a process that a test started, and that ends with the test.
type child struct {
	*exec.Cmd
	ended chan struct{}
}

// spawn starts cmd, and appends its output to a file.
func (w *world) spawn(cmd *exec.Cmd, output string) child {
	w.t.Helper()
	file, err := os.OpenFile(output, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	w.check(err)
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, file
	w.check(cmd.Start())
	c := child{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // exit reports how it ended
		close(c.ended)
	}()
	w.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended already
		<-c.ended
	})
	return c
}

func (w *world) exit(c child) int {
	w.t.Helper()
	w.wait(c.String()+" to end", func() bool {
		select {
		case <-c.ended:
			return true
		default:
			return false
		}
	})
	return c.ProcessState.ExitCode()
}

// exits runs cmd, and wants an exit status and some words, but no secret.
func (w *world) exits(status int, cmd *exec.Cmd, words ...string) string {
	w.t.Helper()
	output := filepath.Join(w.t.TempDir(), "output")
	got := w.exit(w.spawn(cmd, output))
	text := w.contents(output)
	if got != status || strings.Contains(text, larksim.AppSecret) {
		w.t.Fatalf("%s exited with %d, want %d and no secret:\n%s", cmd, got, status, text)
	}
	w.wantWords(text, words...)
	return text
}

func (w *world) wantWords(text string, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			w.t.Fatalf("%q is not in:\n%s", word, text)
		}
	}
}

func (w *world) contents(path string) string {
	w.t.Helper()
	text, err := os.ReadFile(path)
	w.check(err)
	return string(text)
}

// sighting waits until a file matches a pattern, and returns the pattern's last group.
func (w *world) sighting(path, pattern string) string {
	w.t.Helper()
	var match []string
	w.wait(pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(w.contents(path))
		return match != nil
	})
	return match[len(match)-1]
}

// ownPath puts a new directory at the head of the world's PATH.
func (w *world) ownPath() string {
	dir := filepath.Join(w.Dir, "bin")
	w.check(os.MkdirAll(dir, 0o700))
	w.Env = append(w.Env, "PATH="+dir+":"+w.Path)
	return dir
}

// idleState leaves the databases of a daemon that was stopped.
func (w *world) idleState() {
	w.start()
	w.Stop(syscall.SIGTERM)
}

func (w *world) markNewer(name string) {
	db := w.openDatabase(name)
	_, err := db.Exec(`PRAGMA user_version = 999`)
	w.check(err)
	w.check(db.Close())
}

// damage overwrites a page of a database. The first has its header.
func (w *world) damage(name string, page int64) {
	file, err := os.OpenFile(filepath.Join(w.StateDir, name), os.O_WRONLY, 0)
	w.check(err)
	_, err = file.WriteAt(bytes.Repeat([]byte("junk"), 1024), page*4096)
	w.check(err)
	w.check(file.Close())
}

func TestBadInputGetsOneMessageAndChangesNoData(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil      func(*world)
		cause, fix string
	}{
		"wrong secret": {func(w *world) { w.Config["lark.app_secret"] = `"wrong"` }, "app secret invalid", "check lark.app_id, lark.app_secret"},
		"wrong brand": {func(w *world) {
			other, err := larksim.Start(larksim.Options{WrongBrand: true})
			w.check(err)
			w.t.Cleanup(other.Close)
			w.Config["lark.domain"] = jsonText(other.URL())
		}, "other brand", "switch lark.domain"},
		"second daemon":    {(*world).start, "another botmux", "stop it"},
		"not a database":   {func(w *world) { w.damage("botmux.db", 0) }, "is damaged", "restore it"},
		"damaged database": {func(w *world) { w.damage("botmux.db", 3) }, "is damaged", "restore it"},
		"newer database":   {func(w *world) { w.markNewer("botmux.db") }, "newer botmux", "upgrade botmux"},
		"newer streams":    {func(w *world) { w.markNewer("streams.db") }, "another release", "use that release"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, larksim.Options{})
			w.idleState()
			c.spoil(w)
			w.Config["log.level"] = `"warn"`
			w.check(w.WriteConfig())
			data := func() string {
				return w.contents(filepath.Join(w.StateDir, "botmux.db")) + w.contents(filepath.Join(w.StateDir, "streams.db"))
			}
			before, connects := data(), w.Sim.Connects()
			if said := w.exits(78, w.Command("run"), c.cause, c.fix); strings.Count(said, "\n") != 1 {
				t.Errorf("more than one message:\n%s", said)
			}
			if data() != before || w.Sim.Connects() != connects {
				t.Errorf("the data changed, or it connected (%d times)", w.Sim.Connects()-connects)
			}
		})
	}
}

func TestMissingScopeIsNamedOnceAndStopsNothing(t *testing.T) {
	w := newWorld(t, larksim.Options{MissingScopes: []string{"im:message.group_msg"}})
	w.start()
	w.sighting(w.LogPath, `im:message.group_msg \(for .*setup --repair.*grant the scope`)
	w.Sim.DropConnections()
	w.wait("a second connection", func() bool { return w.Sim.Connects() == 2 })
	w.reply(w.say("/help"), "/status")
	if n := strings.Count(w.Log(), "im:message.group_msg"); n != 1 {
		t.Errorf("it was named %d times", n)
	}
}

func TestHangUpReloadsAccessAndTheLogLevel(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	delete(w.Config, "lark.app_secret")
	w.Env, w.Config["log.level"] = append(w.Env, "BOTMUX_APP_SECRET="+larksim.AppSecret), `"error"`
	w.start()
	hangUp := func(logged string) {
		w.check(w.WriteConfig())
		w.check(syscall.Kill(w.PID(), syscall.SIGHUP))
		w.sighting(w.LogPath, logged)
	}
	help := func(from chat.UserID, answer string) {
		w.reply(w.Sim.Say(larksim.Say{From: from, Text: "/help"}), answer)
	}
	help(stranger, string(stranger))

	w.Config["access.users"], w.Config["log.level"] = rig.List(stranger), `"info"`
	hangUp(`reloaded \[access\]`) // which the old level would have hidden
	help(stranger, "/status")
	help(user, string(user))

	w.Config["access.users"] = `["nobody"]`
	hangUp(`old settings stay.*start with ou_`)
	w.Config["access.users"] = `[`
	hangUp(`old settings stay.*line \d`)
	help(stranger, "/status")
}

func TestStatusHealthAndMetricsFollowAnOutage(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"token"`
	w.start()
	site := "http://" + w.sighting(w.LogPath, `serving HTTP.*?(127[\d.:]+)`)
	get := func(path string) (int, string) {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, site+path, nil)
		w.check(err)
		req.Header.Set("Authorization", "Bearer token")
		resp, err := http.DefaultClient.Do(req)
		w.check(err)
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		w.check(err)
		return resp.StatusCode, string(body)
	}
	shows := func(health int, lines ...string) (metrics string) {
		t.Helper()
		w.wait(strings.Join(lines, ", "), func() bool {
			status, _ := get("/healthz")
			_, metrics = get("/metrics")
			return status == health && !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(metrics, "\n"+line) })
		})
		return metrics
	}

	release := w.hold("slow")
	question := w.say("slow")
	w.asked("slow")
	shows(http.StatusOK, "botmux_outbox_depth 0\n")
	w.wantWords(w.cli("status"), "Lark: connected", "Undelivered: 0", w.Workdir)

	w.Sim.SetDown(true)
	release()
	shows(http.StatusServiceUnavailable, `botmux_turns_total{outcome="answered"} 1`, `botmux_lark_calls_total{api="send",code="503"}`)
	if metrics := shows(http.StatusServiceUnavailable); strings.Contains(metrics, "botmux_outbox_depth 0") {
		t.Error("the outbox is said to be empty")
	}
	w.wantWords(w.cli("status"), "Lark: not connected: ", "the oldest for ")

	w.Sim.SetDown(false)
	w.reply(question, "re: slow")
	w.attach(chat.Idle).moveBy("/clear")
	metrics := shows(http.StatusOK, "botmux_outbox_depth 0\n", "botmux_delivery_delay_seconds_count 1\n", "botmux_lark_calls_this_month ", `botmux_rotations_total{rule="`)

	served, documented := servedMetrics(metrics), slices.DeleteFunc(w.documentedMetrics(), isOfFleet)
	if !slices.Equal(served, documented) {
		t.Errorf("served %q, documented %q", served, documented)
	}
}

func servedMetrics(page string) []string { return namesIn(page, `# TYPE (botmux_\w+)`) }

func (w *world) documentedMetrics() []string {
	return namesIn(w.contents("../docs/operating.md"), "\n\\| `(botmux_\\w+)")
}

func isOfFleet(metric string) bool { return strings.HasPrefix(metric, "botmux_fleet_") }

// namesIn gives what the pattern's group matches, sorted, each once.
func namesIn(text, pattern string) []string {
	found := map[string]bool{}
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[m[1]] = true
	}
	return slices.Sorted(maps.Keys(found))
}
