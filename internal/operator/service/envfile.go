package service

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/config"
)

// environment is an EnvironmentFile of systemd's, with one variable on each line.
type environment map[string]string

var (
	// carriedOver matches the variables of a login shell that botmux or an agent would miss in a service.
	carriedOver = regexp.MustCompile(`^(` + strings.Join([]string{
		`PATH|LANG|LC_\w+|TZ|TMUX_TMPDIR|XDG_(CONFIG|STATE)_HOME`,
		`(?i:(https?|all|no)_proxy)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS`,
		`ANTHROPIC_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|DISABLE_\w+)|DISABLE_\w+`,
		`(AZURE_)?OPENAI_\w+|CODEX_(HOME|SQLITE_HOME|API_KEY|ACCESS_TOKEN|CA_CERTIFICATE)`,
		config.EnvSecret,
	}, "|") + `)$`)

	// assignment matches NAME="value", NAME='value' and NAME=value, with a group for the name and for each form.
	assignment = regexp.MustCompile(`^([A-Za-z_]\w*)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^"'\\]*))$`)
	escape     = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", `$`, `\$`)
	unescape   = strings.NewReplacer(`\\`, `\`, `\"`, `"`, "\\`", "`", `\$`, `$`)
)

const envHeading = "# The environment of botmux and its agents. " +
	"`botmux service install` updates it, and keeps variables that you add.\n"

func (s Service) readEnv() (environment, error) {
	text, err := os.ReadFile(s.EnvFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseEnvironment(string(text), s.EnvFile())
}

// parseEnvironment reads the text of a file. The file's name is for the error.
func parseEnvironment(text, file string) (environment, error) {
	env := environment{}
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		match := assignment.FindStringSubmatch(line)
		if match == nil {
			// The error does not quote the line, which may hold a password.
			return nil, fmt.Errorf(`line %d of %s cannot be read: write it as NAME="value"`, i+1, file)
		}
		name, doubleQuoted, singleQuoted, bare := match[1], match[2], match[3], match[4]
		env[name] = unescape.Replace(doubleQuoted) + singleQuoted + bare // at most one is not empty
	}
	return env, nil
}

// carry copies the variables that the service needs from environ.
func (e environment) carry(environ []string) error {
	delete(e, config.EnvSecret) // an outdated secret would override the one in the configuration
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if !carriedOver.MatchString(name) {
			continue
		}
		if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return fmt.Errorf("%s is not one line of text: mend it or unset it, and try again", name)
		}
		e[name] = value
	}
	return nil
}

func (e environment) names() []string { return slices.Sorted(maps.Keys(e)) }

func (e environment) format() []byte {
	text := []byte(envHeading)
	for _, name := range e.names() {
		text = fmt.Appendf(text, "%s=\"%s\"\n", name, escape.Replace(e[name]))
	}
	return text
}
