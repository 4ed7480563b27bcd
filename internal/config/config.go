// Package config turns the TOML file into a checked Config. Every error names
// the key and the fix, and none repeats a secret.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The environment variables that botmux reads.
const (
	// EnvSecret overrides lark.app_secret. No child process inherits it.
	EnvSecret = "BOTMUX_APP_SECRET"
	// EnvPath overrides the default path. The Claudes that botmux starts get it,
	// so that `botmux send` finds the daemon.
	EnvPath = "BOTMUX_CONFIG"
)

// ErrInvalid marks a configuration that has to be mended before botmux can run.
var ErrInvalid = errors.New("bad configuration")

// Config is the file, with defaults filled in and paths made absolute.
type Config struct {
	// Path is where it was read from.
	Path string `toml:"-"`

	StateDir string `toml:"state_dir"`
	Language string `toml:"language"`
	Timezone Zone   `toml:"timezone"`
	Progress string `toml:"progress"`
	// Agent is that of a conversation for which neither a person nor a project names one. If it is empty, the first that is installed.
	Agent    string   `toml:"agent"`
	Lark     Lark     `toml:"lark"`
	Access   Access   `toml:"access"`
	Claude   Claude   `toml:"claude"`
	Codex    Codex    `toml:"codex"`
	Projects Projects `toml:"projects"`
	Limits   Limits   `toml:"limits"`
	Log      Log      `toml:"log"`
	HTTP     HTTP     `toml:"http"`
	Callers  Callers  `toml:"callers"`
	Fleet    Fleet    `toml:"fleet"`
}

// The values of Progress, which say what a thread sees of a turn before its answer.
const (
	ProgressLive  = "live"  // a card with the steps, and the words as they are written
	ProgressQuiet = "quiet" // a card with the steps
	ProgressOff   = "off"   // nothing, not even a reaction
)

// Lark is the app that botmux runs as.
type Lark struct {
	AppID     string `toml:"app_id"`
	AppSecret string `toml:"app_secret"`
	Domain    string `toml:"domain"`
}

// Access says who may use the bot.
type Access struct {
	Owners       []string `toml:"owners"`
	Users        []string `toml:"users"`
	Chats        []string `toml:"chats"`
	UsersApprove bool     `toml:"users_approve"`
}

// Claude says how botmux starts Claude Code. Workdir, Roots and IdleTimeout hold for every agent.
type Claude struct {
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
	Workdir string   `toml:"workdir"`
	// Roots are further directories that conversations may work in, with all that is below them.
	Roots       []string `toml:"roots"`
	IdleTimeout Duration `toml:"idle_timeout"`
}

// Codex says how botmux starts the Codex CLI.
type Codex struct {
	Command string `toml:"command"`
	// Args are given to `codex app-server`.
	Args []string `toml:"args"`
}

// Limits bound what the daemon takes on and keeps.
type Limits struct {
	MaxAge       Duration `toml:"max_age"`
	MaxRunning   int      `toml:"max_running"`
	MaxWaiting   int      `toml:"max_waiting"`
	AttachmentMB int64    `toml:"attachment_mb"`
	Retention    Duration `toml:"retention"`
}

// Log says what is written to standard error, and how.
type Log struct {
	Level  string `toml:"level"`
	Format string `toml:"format"`
}

// HTTP is off unless Listen is set.
type HTTP struct {
	Listen      string `toml:"listen"`
	Token       string `toml:"token"`
	AllowRemote bool   `toml:"allow_remote"`
	// PublicURL is where people's browsers find Listen, as through a proxy.
	PublicURL string `toml:"public_url"`
}

// BaseURL is the address of the console, with no slash at its end. It is empty if HTTP is off.
func (h HTTP) BaseURL() string {
	host, port, err := net.SplitHostPort(h.Listen)
	if err != nil {
		return ""
	}
	if listensEverywhere := host == "" || net.ParseIP(host).IsUnspecified(); listensEverywhere {
		host = Hostname()
	}
	return cmp.Or(h.PublicURL, "http://"+net.JoinHostPort(host, port))
}

// IsLocalOnly reports whether only a browser on this machine can open BaseURL.
func (h HTTP) IsLocalOnly() bool {
	host, _, _ := net.SplitHostPort(h.Listen)
	return h.PublicURL == "" && isLoopback(host)
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func defaults() Config {
	return Config{
		StateDir: DefaultStateDir(),
		Language: "en",
		Timezone: Zone{time.Local},
		Progress: ProgressLive,
		Lark:     Lark{Domain: "feishu"},
		Claude:   Claude{Command: AgentClaude, IdleTimeout: Duration{30 * time.Minute}},
		Codex:    Codex{Command: AgentCodex},
		Limits: Limits{
			MaxAge:       Duration{time.Hour},
			MaxRunning:   20,
			MaxWaiting:   50,
			AttachmentMB: 50,
			Retention:    Duration{30 * day},
		},
		Log:   Log{Level: "info", Format: "console"},
		Fleet: Fleet{Name: Hostname(), Replicas: 1},
	}
}

// DefaultStateDir is the state_dir of a file that names none. It may start with "~".
func DefaultStateDir() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), "~/.local/state"), "botmux")
}

// DefaultPath is where the file lies unless --config says otherwise.
func DefaultPath() string {
	if path := os.Getenv(EnvPath); path != "" {
		return path
	}
	return standardPath()
}

func standardPath() string {
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")
	return filepath.Join(configHome, "botmux", "config.toml")
}

// Resolve makes a path absolute: "~" is the home directory, and a relative path starts at base.
func Resolve(base, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(os.Getenv("HOME"), path[1:])
	}
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return filepath.Clean(path)
}

// Load reads the file. That is enough for the commands that talk to a daemon; Check says whether one can run.
func Load(path string) (Config, error) {
	c := defaults()
	var err error
	c.Path, err = filepath.Abs(Resolve(".", path))
	if err != nil {
		return c, err
	}
	file, err := os.Open(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("%w: there is no %s: run `botmux setup` to make it, or name another with --config",
			ErrInvalid, c.Path)
	} else if err != nil {
		return c, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	defer file.Close()

	// Some editors start a file with a byte order mark, or save it as UTF-16.
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	meta, err := toml.NewDecoder(text).Decode(&c)
	if err != nil {
		return c, c.invalid(explain(err))
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return c, c.invalid(unknownKey(unknown[0]))
	}
	c.tidy()
	return c, nil
}

// invalid joins problems into one ErrInvalid. It returns nil if there are none.
func (c Config) invalid(problems ...error) error {
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("%w in %s: %w", ErrInvalid, c.Path, err)
	}
	return nil
}

var (
	typeMismatch = regexp.MustCompile(`line (\d+) \(last key "([^"]+)"\): (incompatible types|type mismatch)`)
	// secretKey is loose on purpose, so that it also matches a key that is misspelt or in the wrong section.
	secretKey = regexp.MustCompile(`(?i)secret|token|key|pass`)
)

// explain rewords an error of the TOML parser so that it names the fix.
func explain(err error) error {
	if match := typeMismatch.FindStringSubmatch(err.Error()); match != nil {
		line, key := match[1], match[2]
		return fmt.Errorf("line %s: %s has the wrong type: write %s", line, key, expectedValue(key))
	}
	syntax, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return err
	}
	line := syntax.Position.Line
	key := syntax.LastKey
	switch {
	case strings.HasSuffix(syntax.Message, "has already been defined."):
		return fmt.Errorf("line %d: %s Keep one of the two", line, syntax.Message)
	case strings.Contains(syntax.Message, `'\u00a0'`), strings.Contains(syntax.Message, `'\u3000'`):
		return fmt.Errorf("line %d has a no-break or full-width space: type a plain one in its place", line)
	case secretKey.MatchString(key): // the parser's message would quote the secret
		return fmt.Errorf(`line %d: %s cannot be read: put it in plain "double quotes"`, line, key)
	case key != "":
		return fmt.Errorf("line %d: %s: %s; write %s", line, key, syntax.Message, expectedValue(key))
	}
	return fmt.Errorf("line %d: %s; the file must be TOML, saved as UTF-8", line, syntax.Message)
}

// tidy takes the secret from the environment if it is there, undoes what copying and pasting
// does to values, and makes paths absolute.
func (c *Config) tidy() {
	c.Lark.AppSecret = cmp.Or(os.Getenv(EnvSecret), c.Lark.AppSecret)
	for _, value := range []*string{
		&c.StateDir,
		&c.Lark.AppID, &c.Lark.AppSecret, &c.Lark.Domain,
		&c.HTTP.Listen, &c.HTTP.Token, &c.HTTP.PublicURL,
		&c.Claude.Command, &c.Claude.Workdir, &c.Codex.Command,
	} {
		*value = strings.TrimSpace(*value)
	}
	for _, value := range []*string{&c.Language, &c.Progress, &c.Agent, &c.Log.Level, &c.Log.Format} {
		*value = strings.ToLower(strings.TrimSpace(*value))
	}
	// "zh_CN" and "zh-CN" mean "zh".
	c.Language, _, _ = strings.Cut(strings.ReplaceAll(c.Language, "_", "-"), "-")
	c.Lark.Domain = strings.TrimRight(c.Lark.Domain, "/")
	if isURL := strings.Contains(c.Lark.Domain, "/"); !isURL {
		c.Lark.Domain = strings.ToLower(c.Lark.Domain)
	}
	for _, ids := range [][]string{c.Access.Owners, c.Access.Users, c.Access.Chats} {
		for i := range ids {
			ids[i] = strings.TrimSpace(ids[i])
		}
	}

	c.HTTP.PublicURL = strings.TrimRight(c.HTTP.PublicURL, "/")
	for i := range c.Callers {
		c.Callers[i].tidy()
	}
	c.Fleet.tidy()

	base := filepath.Dir(c.Path)
	c.StateDir = Resolve(base, c.StateDir)
	c.Claude.Workdir = Resolve(base, c.Claude.Workdir)
	for i, root := range c.Claude.Roots {
		c.Claude.Roots[i] = Resolve(base, root)
	}
	for i := range c.Projects {
		c.Projects[i].tidy(base)
	}
	for _, command := range []*string{&c.Claude.Command, &c.Codex.Command} {
		if strings.Contains(*command, "/") { // a bare name is looked up on PATH
			*command = Resolve(base, *command)
		}
	}
}
