package service

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"text/template"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/support/retry"
)

// LaunchAgent keeps the daemon of one configuration file running under macOS's launchd, while its user is logged in.
// It has been tested only against a stand-in for launchctl.
type LaunchAgent struct {
	service Service
}

// LaunchAgent returns what takes the place of the units on macOS.
func (s Service) LaunchAgent() LaunchAgent { return LaunchAgent{s} }

// Label is launchd's name for the job: "botmux" for config.toml, and "botmux.work" for work.toml.
func (a LaunchAgent) Label() string {
	if a.service.stem == defaultStem {
		return "botmux"
	}
	return "botmux." + a.service.stem
}

// File describes the job. It holds the environment, and so perhaps a key.
func (a LaunchAgent) File() string {
	return config.Resolve(".", "~/Library/LaunchAgents/"+a.Label()+".plist")
}

// LogFile gets what the daemon writes to standard error.
func (a LaunchAgent) LogFile() string { return config.Resolve(".", "~/Library/Logs/"+a.Label()+".log") }

func (a LaunchAgent) domain() string { return "gui/" + strconv.Itoa(os.Getuid()) }
func (a LaunchAgent) target() string { return a.domain() + "/" + a.Label() }

// With AbandonProcessGroup, launchd leaves the tmux server and its agents alone when the daemon ends.
// With ProcessType Interactive, it does not slow them down.
const plist = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key><string>{{xml .Label}}</string>
	<key>ProgramArguments</key>
	<array><string>{{xml .Self}}</string><string>run</string><string>--config</string><string>{{xml .Config}}</string></array>
	<key>EnvironmentVariables</key>
	<dict>{{range $name, $value := .Environment}}
		<key>{{xml $name}}</key><string>{{xml $value}}</string>{{end}}
	</dict>
	<key>StandardErrorPath</key><string>{{xml .Log}}</string>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><true/>
	<key>AbandonProcessGroup</key><true/>
	<key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`

type job struct {
	Label, Self, Config, Log string
	Environment              environment
}

func (j job) render() ([]byte, error) {
	var text bytes.Buffer
	err := template.Must(template.New("plist").Funcs(template.FuncMap{"xml": xmlText}).Parse(plist)).Execute(&text, j)
	return text.Bytes(), err
}

func xmlText(text string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text)) // a buffer takes any write
	return escaped.String()
}

// Installed reports whether there is a job that runs this very file.
func (a LaunchAgent) Installed() bool {
	text, _ := os.ReadFile(a.File()) // one that cannot be read counts as not installed
	return bytes.Contains(text, []byte("<string>"+xmlText(a.service.config)+"</string>"))
}

// Install writes the job for the executable self, with the variables that it needs from environ, and starts or restarts the daemon.
// It returns the names of those variables.
func (a LaunchAgent) Install(ctx context.Context, self string, environ []string) ([]string, error) {
	if !a.Installed() {
		if err := checkUnused(a.File()); err != nil {
			return nil, err
		}
	}
	env := environment{}
	if err := env.carry(environ); err != nil {
		return nil, err
	}
	text, err := job{Label: a.Label(), Self: self, Config: a.service.config, Log: a.LogFile(), Environment: env}.render()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(a.stop(ctx), os.MkdirAll(filepath.Dir(a.LogFile()), 0o700), writePrivate(a.File(), text)); err != nil {
		return nil, err
	}
	if _, err := launchctl(ctx, "bootstrap", a.domain(), a.File()); err != nil {
		return nil, fmt.Errorf("%w\nThis needs you to be logged in at the Mac's own screen", err)
	}
	return env.names(), nil
}

// stop returns once launchd no longer has the job. Until then it would refuse a new one.
func (a LaunchAgent) stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, managerTimeout)
	defer cancel()
	_, _ = launchctl(ctx, "bootout", a.target()) // it fails if the job is not loaded
	for {
		if _, err := launchctl(ctx, "print", a.target()); err != nil {
			return ctx.Err()
		}
		_ = retry.Sleep(ctx, managerPoll) // the next call sees the end of ctx
	}
}

// Uninstall stops the daemon and removes its job. The configuration, the state and the log stay.
func (a LaunchAgent) Uninstall(ctx context.Context) error {
	if !a.Installed() {
		return fmt.Errorf("no service is installed for %s: check --config", a.service.config)
	}
	if err := a.stop(ctx); err != nil {
		return err
	}
	return os.Remove(a.File())
}

var runningPID = regexp.MustCompile(`(?m)^\s*pid = (\d+)$`)

// State describes the job if it is running. Otherwise the error says what to do.
func (a LaunchAgent) State(ctx context.Context) (string, error) {
	listing, err := launchctl(ctx, "print", a.target())
	if err != nil {
		return "", fmt.Errorf("launchd does not have %s: run %s", a.Label(), a.service.Command("service install"))
	}
	pid := runningPID.FindStringSubmatch(listing)
	if pid == nil {
		return "", fmt.Errorf("%s is not running, and launchd keeps trying: see %s", a.Label(), a.service.Command("service logs"))
	}
	return fmt.Sprintf("%s is running, pid %s", a.Label(), pid[1]), nil
}

// PrintLog prints the end of the log file.
func (a LaunchAgent) PrintLog(ctx context.Context, o LogOptions, stdout, stderr io.Writer) error {
	if o.OnlyWarnings {
		return fmt.Errorf("launchd keeps no priorities: search %s for WARN and ERROR", a.LogFile())
	}
	args := []string{"-n", strconv.FormatUint(uint64(o.Lines), 10)}
	if o.Follow {
		args = append(args, "-F")
	}
	cmd := exec.CommandContext(ctx, "tail", append(args, a.LogFile())...)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	return cmd.Run()
}

func launchctl(ctx context.Context, args ...string) (string, error) {
	return output(exec.CommandContext(ctx, "launchctl", args...))
}
