// Package service runs botmux under the user's systemd: it installs the units,
// keeps their environment, and tells systemd how the daemon is doing.
//
// A bot has two units. The tmux server has its own, so that the daemon can be
// restarted without touching a pane. Neither unit file holds a secret.
package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/botmux/botmux/deploy"
	"github.com/botmux/botmux/internal/config"
)

// Service is the pair of units of one configuration file, installed or not. The file's name
// gives theirs: config.toml runs as botmux.service, and work.toml as botmux@work.service.
type Service struct {
	config     string // the path of the configuration file
	stem       string // its name without .toml
	configHome string // the user's configuration directory, which unit files call %E
}

const defaultStem = "config"

// For returns the service of a configuration file, whose path must be absolute.
func For(configPath string) Service {
	return Service{
		config:     configPath,
		stem:       strings.TrimSuffix(filepath.Base(configPath), ".toml"),
		configHome: config.Resolve(".", cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")),
	}
}

// Unit is the daemon's unit.
func (s Service) Unit() string { return s.unitName("botmux") }

// TmuxUnit is the tmux server's unit.
func (s Service) TmuxUnit() string { return s.unitName("botmux-tmux") }

// EnvFile holds the environment of both units.
func (s Service) EnvFile() string { return filepath.Join(s.configHome, "botmux", s.stem+".env") }

func (s Service) unitName(base string) string {
	if s.stem == defaultStem {
		return base + ".service"
	}
	return base + "@" + s.stem + ".service"
}

func (s Service) unitPath(unit string) string {
	return filepath.Join(s.configHome, "systemd", "user", unit)
}

// Installed reports whether there are units that run this very file.
func (s Service) Installed() bool {
	text, _ := os.ReadFile(s.unitPath(s.Unit())) // a unit that cannot be read counts as not installed
	return bytes.Contains(text, []byte("--config "+quote(s.config)))
}

// quote makes one word of a path in a unit file, where % starts a specifier.
func quote(path string) string { return `"` + strings.ReplaceAll(path, "%", "%%") + `"` }

var (
	validStem = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
	// instanceName matches the part by which botmux@work.service differs from its template, botmux@.service.
	instanceName = regexp.MustCompile(`@.*\.`)
)

// render returns the text of a unit: the one that ships with botmux, with the real paths put in.
func (s Service) render(unit, self string) ([]byte, error) {
	if !validStem.MatchString(s.stem) {
		return nil, fmt.Errorf("%q cannot name a unit: rename the file, using letters, digits, - and _", s.stem)
	}
	for _, path := range []string{self, s.config} {
		if strings.ContainsAny(path, `"'\$`) || strings.ContainsFunc(path, unicode.IsControl) {
			return nil, fmt.Errorf("systemd cannot take %q: move it to a path with no quotes, backslash or $", path)
		}
	}
	text, err := deploy.Units.ReadFile("systemd/" + instanceName.ReplaceAllString(unit, "@."))
	if err != nil {
		return nil, err
	}
	paths := strings.NewReplacer(
		"/usr/bin/botmux", quote(self),
		"%E/botmux/config.toml", quote(s.config),
		"%E/botmux/%i.toml", quote(s.config),
	)
	return []byte(paths.Replace(string(text))), nil
}

// Install writes the units for the executable self, copies the variables that they need from environ, and starts
// or restarts the daemon. A running tmux server is left alone. It returns the names of the service's variables.
func (s Service) Install(ctx context.Context, self string, environ []string) ([]string, error) {
	if _, err := os.Stat(s.unitPath(s.Unit())); err == nil && !s.Installed() {
		return nil, fmt.Errorf("%s runs another configuration: uninstall that one, or give this file another name",
			s.unitPath(s.Unit()))
	}
	env, err := s.readEnv()
	if err != nil {
		return nil, err
	}
	if err := env.carry(environ); err != nil {
		return nil, err
	}
	files := map[string][]byte{s.EnvFile(): env.format()}
	for _, unit := range []string{s.Unit(), s.TmuxUnit()} {
		text, err := s.render(unit, self)
		if err != nil {
			return nil, err
		}
		files[s.unitPath(unit)] = text
	}
	// This shows whether systemd can be reached, before anything is written.
	if err := systemctl(ctx, "daemon-reload"); err != nil {
		return nil, fmt.Errorf("%w: this needs systemd and a login of this user's own (ssh, not su or sudo); "+
			"elsewhere, have your supervisor start `botmux run`", err)
	}
	for path, text := range files {
		if err := writePrivate(path, text); err != nil {
			return nil, err
		}
	}
	if err := systemctl(ctx, "enable", s.Unit()); err != nil { // which reloads the units too
		return nil, err
	}
	if err := systemctl(ctx, "restart", s.Unit()); err != nil {
		return nil, fmt.Errorf("%w: stop any `botmux run` of your own, and see `%s`", err, s.LogCommand())
	}
	return env.names(), nil
}

// writePrivate writes a file that only its owner can read, even if it existed with another mode.
func writePrivate(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}

// Uninstall stops and removes both units, which ends every Claude that botmux has started.
// The configuration and the state stay.
func (s Service) Uninstall(ctx context.Context) error {
	if !s.Installed() {
		return fmt.Errorf("no service is installed for %s: check --config", s.config)
	}
	if err := systemctl(ctx, "stop", s.Unit(), s.TmuxUnit()); err != nil {
		return err
	}
	if err := systemctl(ctx, "disable", s.Unit()); err != nil {
		return err
	}
	for _, path := range []string{s.EnvFile(), s.unitPath(s.TmuxUnit()), s.unitPath(s.Unit())} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return systemctl(ctx, "daemon-reload")
}

// LogCommand shows the daemon's log.
func (s Service) LogCommand() string { return "journalctl --user -u " + s.Unit() }

// CheckActive returns an error unless the unit is running.
func CheckActive(ctx context.Context, unit string) error {
	if err := systemctl(ctx, "is-active", unit); err != nil {
		return fmt.Errorf("%w: see `journalctl --user -u %s`, then run `botmux service install`", err, unit)
	}
	return nil
}

// CheckLingering returns an error unless the user's units also run while the user is logged out.
func CheckLingering(ctx context.Context) error {
	answer, err := run(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger", "--value")
	if answer != "yes" {
		const advice = "botmux stops when you log out, and does not start at boot: run `loginctl enable-linger`"
		return errors.Join(errors.New(advice), err)
	}
	return nil
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "systemctl", append([]string{"--user"}, args...)...)
	return err
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	output := string(bytes.TrimSpace(out))
	if err != nil {
		return "", fmt.Errorf("%s %s: %s", program, strings.Join(args, " "), cmp.Or(output, err.Error()))
	}
	return output, nil
}
