package hook

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w/.+-]+$`)

// ShellQuote quotes s, if need be, so that a shell takes it as one word.
func ShellQuote(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// hookArguments stands between the executable and the configuration file in a hook's command.
const hookArguments = " hook --config "

// Command is the shell command that Claude runs for our hooks.
// self is the botmux executable, and config is the configuration file of the daemon to call.
func Command(self, config string) string {
	return ShellQuote(self) + hookArguments + ShellQuote(config)
}
