package route

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"github.com/botmux/botmux/internal/chat"
)

// verbBeforeChinese matches a /plan or a /schedule with no space behind it, as Chinese is written. Taken for text, either would have the agent start at once.
var verbBeforeChinese = regexp.MustCompile(`^(\s*[/／](?i:plan|schedule))(\p{Han})`)

// ParseCommand reads a command as people type it: in any case, with stray spaces or in full width.
// The result is zero if the text is no command.
func ParseCommand(text string) chat.Command {
	word, args := chat.CutWord(verbBeforeChinese.ReplaceAllString(text, "$1 $2"))
	name, hasSlash := strings.CutPrefix(plainForm(word), "/")
	if hasSlash && name == "" { // a space follows the slash
		word, args = chat.CutWord(args)
		name = plainForm(word)
	}
	verb := chat.Verb(name)
	if !hasSlash || !verb.IsKnown() {
		return chat.Command{}
	}
	return chat.Command{Verb: verb, Args: args}
}

func plainForm(word string) string { return strings.ToLower(width.Fold.String(word)) }
