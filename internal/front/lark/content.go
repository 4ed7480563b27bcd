package lark

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// The types of message that botmux receives but never sends.
const (
	typePost        chat.BodyType = "post"
	typeVideo       chat.BodyType = "media"
	typeForward     chat.BodyType = "merge_forward"
	typeSystem      chat.BodyType = "system"
	typeUnsupported chat.BodyType = "nonsupport"
)

// textContent is the content of a text message.
type textContent struct {
	Text string `json:"text"`
}

// imageContent is the content of an image message.
type imageContent struct {
	Key string `json:"image_key"`
}

// fileContent is the content of a file or video message. Rich text names its files in the same way.
type fileContent struct {
	Key      string    `json:"file_key"`
	Name     string    `json:"file_name,omitempty"`
	IsFolder looseBool `json:"is_folder,omitempty"`
}

// contentReader turns the content of one message into Markdown. On the way it adds
// to the message its attachments and the names of what cannot be read.
type contentReader struct {
	message  chat.Message
	body     chat.Body
	mentions []mention
}

// readContent does no I/O and never fails. What it cannot read is listed in the message's Unreadable.
func readContent(e envelope) chat.Message {
	r := contentReader{message: e.message, body: e.body, mentions: e.mentions}
	text := r.readBody()
	r.message.Text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	return r.message
}

// readBody returns the message's text, which is empty for many types of message.
func (r *contentReader) readBody() string {
	if r.body.Type == typeForward {
		r.message.Forwarded = true
		return ""
	}
	content := []byte(r.body.Content)
	if !isObject(content) || !json.Valid(content) {
		r.noteUnreadable(string(r.body.Type))
		return ""
	}

	switch r.body.Type {
	case chat.BodyText:
		var text textContent
		decode(content, &text)
		return r.replacePlaceholders(undoAutomaticLinks(unwrapParagraphs(text.Text)))
	case typePost:
		return r.readRichText(content)
	case chat.BodyCard:
		return r.readCard(content)
	case chat.BodyImage:
		var image imageContent
		decode(content, &image)
		r.attachImage(image.Key)
	case chat.BodyFile, typeVideo:
		var file fileContent
		decode(content, &file)
		r.attachFile(file)
	default:
		r.noteUnreadable(string(r.body.Type))
	}
	return ""
}

func (r *contentReader) noteUnreadable(kind string) {
	kind = cmp.Or(kind, "unknown")
	if !slices.Contains(r.message.Unreadable, kind) {
		r.message.Unreadable = append(r.message.Unreadable, kind)
	}
}

func (r *contentReader) attachImage(key string) {
	r.attach(chat.BodyImage, chat.Attachment{Key: key, Image: true})
}

func (r *contentReader) attachFile(file fileContent) {
	if file.IsFolder {
		r.noteUnreadable("folder") // Lark does not let a bot download a folder.
		return
	}
	baseName := file.Name[strings.LastIndexAny(file.Name, `/\`)+1:]
	r.attach(chat.BodyFile, chat.Attachment{Key: file.Key, Name: baseName})
}

func (r *contentReader) attach(kind chat.BodyType, attachment chat.Attachment) {
	if attachment.Key == "" {
		r.noteUnreadable(string(kind))
		return
	}
	hasSameKey := func(other chat.Attachment) bool { return other.Key == attachment.Key }
	if slices.ContainsFunc(r.message.Attachments, hasSameKey) {
		return
	}
	attachment.Message = r.message.ID
	r.message.Attachments = append(r.message.Attachments, attachment)
}

// placeholder matches what Lark puts in a text for a mention, and one space after it.
var placeholder = regexp.MustCompile(`@_(user_\d+|all\b) ?`)

// replacePlaceholders puts names in place of placeholders. It makes a single pass,
// so a name that looks like a placeholder is not replaced again.
func (r *contentReader) replacePlaceholders(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		key := strings.TrimSuffix(match, " ")
		name := r.mentionText(key, key)
		if name == "" {
			return "" // The bot's mention is dropped together with the space after it.
		}
		space := match[len(key):]
		return name + space
	})
}

// mentionText returns "@Name" for the person whom a placeholder or an id stands for.
// It returns "" for our bot, and fallback for someone who is not among the message's mentions.
func (r *contentReader) mentionText(keyOrID, fallback string) string {
	if keyOrID == "@_all" || keyOrID == "all" {
		return "@all"
	}
	for _, m := range r.mentions {
		if m.key != keyOrID && string(m.person.ID) != keyOrID {
			continue
		}
		if m.isOurBot {
			return ""
		}
		return "@" + cmp.Or(m.person.Name, string(m.person.ID))
	}
	return fallback
}

var (
	// paragraphs matches a text that is nothing but <p> elements, after any leading mentions.
	paragraphs = regexp.MustCompile(`^((?:\s*@_(?:user_\d+|all))*\s*)((?:<p>(?:[^<]|<br ?/?>)*</p>\s*)+)$`)
	lineBreak  = regexp.MustCompile(`(?:<br ?/?>)?</p>\s*|<br ?/?>`)
)

// unwrapParagraphs removes the <p> elements that some clients, and edits, put around a text.
// HTML that a person typed has other tags in it or text around it, and is left alone.
func unwrapParagraphs(text string) string {
	match := paragraphs.FindStringSubmatch(text)
	if match == nil {
		return text
	}
	leadingMentions, wrapped := match[1], match[2]
	lines := lineBreak.ReplaceAllString(wrapped, "\n")
	lines = strings.ReplaceAll(lines, "<p>", "")
	return leadingMentions + html.UnescapeString(lines)
}

var markdownLink = regexp.MustCompile(`\[([^\[\]\s]+)\]\(([^()\s]+)\)`)

// undoAutomaticLinks restores the text that Lark turned into a link because it looks like an address.
func undoAutomaticLinks(text string) string {
	return markdownLink.ReplaceAllStringFunc(text, func(match string) string {
		groups := markdownLink.FindStringSubmatch(match)
		label, target := groups[1], groups[2]
		if !strings.Contains(target, ":") {
			return match // This is code, such as handlers[i](i).
		}
		return formatLink(label, target)
	})
}

// formatLink returns a Markdown link, or only the label if the target adds nothing to it.
func formatLink(label, target string) string {
	if slices.Contains([]string{"", label, "mailto:" + label, "http://" + label}, target) {
		return label
	}
	if label == "" {
		return target
	}
	return "[" + label + "](" + target + ")"
}
