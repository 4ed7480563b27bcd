package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads the file. That is enough for the commands that talk to a daemon; Check says whether one can run.
func Load(path string) (Config, error) {
	c := defaults()
	var err error
	c.Path, err = filepath.Abs(Resolve(".", path))
	if err != nil {
		return c, err
	}
	text, err := readText(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("%w: there is no %s: run `botmux setup` to make it, or name another with --config", ErrInvalid, c.Path)
	}
	if err != nil {
		return c, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	meta, err := toml.Decode(text, &c)
	if err != nil {
		return c, c.invalid(explain(err))
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return c, c.invalid(unknownKey(unknown[0]))
	}
	c.tidy()
	return c, nil
}

// readText returns a file as UTF-8. Some editors start one with a byte order mark, or save it as UTF-16.
func readText(path string) (string, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), encoded)
	return string(text), err
}

// invalid joins problems into one ErrInvalid. It returns nil if there are none.
func (c Config) invalid(problems ...error) error {
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("%w in %s: %w", ErrInvalid, c.Path, err)
	}
	return nil
}

// tidy takes the secret from the environment if it is there, undoes what copying and pasting
// does to values, and makes paths absolute.
func (c *Config) tidy() {
	base := filepath.Dir(c.Path)
	c.StateDir = resolveTrimmed(base, c.StateDir)
	for _, choice := range []*string{&c.Language, &c.Progress, &c.Agent, &c.Log.Level, &c.Log.Format} {
		*choice = strings.ToLower(strings.TrimSpace(*choice))
	}
	// "zh_CN" and "zh-CN" mean "zh".
	c.Language, _, _ = strings.Cut(strings.ReplaceAll(c.Language, "_", "-"), "-")

	c.Lark.tidy()
	trimEach(c.Access.Owners)
	trimEach(c.Access.Users)
	trimEach(c.Access.Chats)
	c.Claude.tidy(base)
	c.Codex.Command = ResolveCommand(base, c.Codex.Command)
	for i := range c.Projects {
		c.Projects[i].tidy(base)
	}
	c.HTTP.tidy()
	for i := range c.Callers {
		c.Callers[i].tidy()
	}
	c.Fleet.tidy()
}

func (l *Lark) tidy() {
	l.AppID = strings.TrimSpace(l.AppID)
	l.AppSecret = strings.TrimSpace(cmp.Or(os.Getenv(EnvSecret), l.AppSecret))
	l.Domain = strings.TrimRight(strings.TrimSpace(l.Domain), "/")
	isURL := strings.Contains(l.Domain, "/")
	if !isURL {
		l.Domain = strings.ToLower(l.Domain)
	}
}

func (c *Claude) tidy(base string) {
	c.Command = ResolveCommand(base, c.Command)
	c.Workdir = resolveTrimmed(base, c.Workdir)
	for i, root := range c.Roots {
		c.Roots[i] = resolveTrimmed(base, root)
	}
}

func trimEach(values []string) {
	for i := range values {
		values[i] = strings.TrimSpace(values[i])
	}
}
