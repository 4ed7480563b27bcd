package lark

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/botmux/botmux/internal/chat"
)

// The types of message that only come in.
const (
	typePost        chat.BodyType = "post"
	typeVideo       chat.BodyType = "media"
	typeForward     chat.BodyType = "merge_forward"
	typeSystem      chat.BodyType = "system"
	typeUnsupported chat.BodyType = "nonsupport"
)

// reader turns one message's content into Markdown, and notes what lies beside the text.
type reader struct{ envelope }

// readContent does no I/O and never fails: what it cannot read, it names.
func readContent(e envelope) chat.Message {
	r := reader{e}
	r.Text = strings.TrimSpace(strings.ToValidUTF8(r.content(), "\uFFFD"))
	return r.Message
}

func (r *reader) content() string {
	kind, content := r.body.Type, gjson.Parse(r.body.Content)
	switch {
	case kind == typeForward:
		r.Forwarded = true
	case !content.IsObject() || !gjson.Valid(r.body.Content):
		r.skip(string(kind))
	case kind == chat.BodyText:
		return r.resolve(plainLinks(unwrap(content.Get("text").Str)))
	case kind == typePost:
		return r.post(content)
	case kind == chat.BodyCard:
		return r.card(content)
	case kind == chat.BodyImage:
		r.attachImage(content.Get("image_key").Str)
	case kind == chat.BodyFile, kind == typeVideo:
		r.attachFile(content)
	default:
		r.skip(string(kind))
	}
	return ""
}

func (r *reader) skip(what string) {
	if what = cmp.Or(what, "unknown"); !slices.Contains(r.Unreadable, what) {
		r.Unreadable = append(r.Unreadable, what)
	}
}

func (r *reader) attachImage(key string) {
	r.attach(chat.BodyImage, chat.Attachment{Key: key, Image: true})
}

func (r *reader) attachFile(file gjson.Result) {
	if file.Get("is_folder").Bool() {
		r.skip("folder") // Lark does not serve them
		return
	}
	name := file.Get("file_name").Str
	r.attach(chat.BodyFile, chat.Attachment{Key: file.Get("file_key").Str, Name: name[strings.LastIndexAny(name, `/\`)+1:]})
}

func (r *reader) attach(kind chat.BodyType, a chat.Attachment) {
	switch a.Message = r.ID; {
	case a.Key == "":
		r.skip(string(kind))
	case !slices.ContainsFunc(r.Attachments, func(have chat.Attachment) bool { return have.Key == a.Key }):
		r.Attachments = append(r.Attachments, a)
	}
}

var placeholder = regexp.MustCompile(`@_(user_\d+|all\b) ?`)

// resolve replaces whole placeholders, in one pass: a name is never read as one.
func (r *reader) resolve(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		key := strings.TrimSuffix(match, " ")
		if shown := r.mention(key, key); shown != "" {
			return shown + match[len(key):]
		}
		return ""
	})
}

// mention shows the person whom a placeholder or an id stands for, and the bot as nothing.
func (r *reader) mention(ref, otherwise string) string {
	switch i := slices.IndexFunc(r.mentions, func(m mention) bool { return m.key == ref || string(m.ID) == ref }); {
	case ref == "@_all" || ref == "all":
		return "@all"
	case i < 0:
		return otherwise
	case r.mentions[i].bot:
		return ""
	default:
		return "@" + cmp.Or(r.mentions[i].Name, string(r.mentions[i].ID))
	}
}

var (
	paragraphs = regexp.MustCompile(`^((?:\s*@_(?:user_\d+|all))*\s*)((?:<p>(?:[^<]|<br ?/?>)*</p>\s*)+)$`)
	lineBreak  = regexp.MustCompile(`(?:<br ?/?>)?</p>\s*|<br ?/?>`)
)

// unwrap undoes the paragraphs that some clients, and edits, put around a text.
// HTML that a person typed has other tags in it or text around it, and is left alone.
func unwrap(text string) string {
	match := paragraphs.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	return match[1] + html.UnescapeString(strings.ReplaceAll(lineBreak.ReplaceAllString(match[2], "\n"), "<p>", ""))
}

var markdownLink = regexp.MustCompile(`\[([^\[\]\s]+)\]\(([^()\s]+)\)`)

// plainLinks undoes the links that Lark makes of whatever looks like an address.
func plainLinks(text string) string {
	return markdownLink.ReplaceAllStringFunc(text, func(match string) string {
		parts := markdownLink.FindStringSubmatch(match)
		if !strings.Contains(parts[2], ":") {
			return match // code, such as handlers[i](i)
		}
		return link(parts[1], parts[2])
	})
}

// link keeps the real target beside its label, unless the label is the target.
func link(label, target string) string {
	if slices.Contains([]string{"", label, "mailto:" + label, "http://" + label}, target) {
		return label
	}
	if label == "" {
		return target
	}
	return "[" + label + "](" + target + ")"
}
