package conversation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

var quotedPath = regexp.MustCompile(`^(?s)["“'‘](.+?)["”'’](?:\s+(.*))?$`)

// soleArgument is the one argument of a command, which may hold spaces with or without quotes.
func soleArgument(command *Input) string {
	args := command.Content.Command.Args
	if first, rest, _ := cutPath(args); rest == "" {
		return first
	}
	return args
}

// cutPath splits off the first argument, which may be quoted.
// isPath says that it is written in a way that can only mean a path.
func cutPath(args string) (first, rest string, isPath bool) {
	if match := quotedPath.FindStringSubmatch(args); match != nil {
		return match[1], match[2], true
	}
	first, rest = chat.CutWord(args)
	start, _, _ := strings.Cut(first, "/")
	startsAsPath := first != "" && slices.Contains([]string{"", "~", ".", ".."}, start)
	return first, rest, startsAsPath || strings.HasSuffix(first, "/")
}

// autoLink matches what Lark makes of a file's name that looks like a web address, such as README.md.
var autoLink = regexp.MustCompile(`\[([^\[\]]+)\]\(https?://[^()]*\)`)

// pathIn is the argument of a command as a path: without quotes, backticks, or an @ before it.
func pathIn(command *Input) string {
	return strings.TrimPrefix(strings.Trim(autoLink.ReplaceAllString(soleArgument(command), "$1"), "`"), "@")
}

func spellsCommand(word string, verb chat.Verb) bool {
	return strings.EqualFold(word, "/"+string(verb))
}
