package lark

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// richText is the content of a message of the type "post". Lark gives it either
// as it is, or wrapped in an object that has a key for each locale.
type richText struct {
	Title string                 `json:"title"`
	Files looseList[fileContent] `json:"files"`
	// Content is an array of richTextRow. It is decoded late, because its shape tells a flat text from a wrapped one.
	Content json.RawMessage `json:"content"`
	// ContentV2, if it is there, has the same text as Content with more of its formatting.
	ContentV2 looseList[richTextRow] `json:"content_v2"`
}

// richTextRow is one line of a rich text.
type richTextRow = looseList[richTextNode]

// richTextNode is a stretch of a row. Its Tag says which of the other fields apply.
type richTextNode struct {
	Tag      string `json:"tag"`
	Text     string `json:"text"`
	Href     string `json:"href"`
	Language string `json:"language"`
	UserID   string `json:"user_id"`
	UserName string `json:"user_name"`
	Emoji    string `json:"emoji_type"`
	ImageKey string `json:"image_key"`
	fileContent
}

func (r *contentReader) readRichText(content []byte) string {
	var text richText
	decode(content, &text)
	for _, file := range text.Files {
		r.attachFile(file)
	}
	if !isArray(text.Content) {
		if localized, ok := firstLocale(content); ok {
			text = localized
		}
	}
	rows := text.ContentV2
	if len(rows) == 0 {
		decode(text.Content, &rows)
	}
	lines := []string{text.Title}
	for _, row := range rows {
		lines = append(lines, r.readRow(row))
	}
	return strings.Join(lines, "\n")
}

// firstLocale returns the first rich text in an object such as {"zh_cn": {…}, "en_us": {…}}.
// It reads the object key by key, because a map would lose their order.
func firstLocale(object []byte) (richText, bool) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil { // the opening brace
		return richText{}, false
	}
	for decoder.More() {
		if _, err := decoder.Token(); err != nil { // the name of the locale
			break
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			break
		}
		var text richText
		decode(value, &text)
		if text.Content != nil {
			return text, true
		}
	}
	return richText{}, false
}

// readRow returns a row as Markdown. A code block or a rule in it gets lines of its own.
func (r *contentReader) readRow(row richTextRow) string {
	var lines []string
	var line strings.Builder
	endLine := func() {
		if line.Len() > 0 {
			lines = append(lines, line.String())
			line.Reset()
		}
	}
	for _, node := range row {
		switch node.Tag {
		case "code_block":
			endLine()
			lines = append(lines, codeBlock(node.Text, node.Language))
		case "hr":
			endLine()
			lines = append(lines, "---")
		default:
			line.WriteString(r.readInlineNode(node))
		}
	}
	endLine()
	return strings.Join(lines, "\n")
}

func (r *contentReader) readInlineNode(node richTextNode) string {
	switch node.Tag {
	case "text":
		return r.replacePlaceholders(node.Text)
	case "md":
		return r.readMarkdown(node.Text)
	case "a":
		return formatLink(node.Text, node.Href)
	case "at":
		return r.mentionText(node.UserID, "@"+cmp.Or(node.UserName, node.UserID))
	case "emotion":
		return ":" + node.Emoji + ":"
	case "img":
		r.attachImage(node.ImageKey)
	case "media", "file":
		r.attachFile(node.fileContent)
	default:
		r.noteUnreadable(node.Tag)
	}
	return ""
}

const (
	// atTagPattern captures the id and the name in a mention such as <at user_id="ou_1">Ann</at>.
	atTagPattern = `<at (?:user_)?id="?([\w@-]+)"?>([^<]*)</at>`
	// imagePattern captures the key in an image such as ![plot](img_1).
	imagePattern = `!\[[^\[\]]*\]\((img_[\w-]+)\)`
)

var larkMarkup = regexp.MustCompile(atTagPattern + "|" + imagePattern + "|" + placeholder.String())

// readMarkdown reads the mentions and images that Lark writes into Markdown, and leaves the rest as it is.
func (r *contentReader) readMarkdown(text string) string {
	return larkMarkup.ReplaceAllStringFunc(text, func(match string) string {
		groups := larkMarkup.FindStringSubmatch(match)
		userID, userName, imageKey := groups[1], groups[2], groups[3]
		switch {
		case userID != "":
			return r.mentionText(userID, "@"+cmp.Or(userName, userID))
		case imageKey != "":
			r.attachImage(imageKey)
			return ""
		default:
			return r.replacePlaceholders(match)
		}
	})
}

var languageName = regexp.MustCompile(`^[\w+#-]+$`)

// codeBlock returns code as Markdown. It leaves out a language that is none, or that could break the fence.
func codeBlock(code, language string) string {
	language = strings.ToLower(language)
	if language == "plain_text" || !languageName.MatchString(language) {
		language = ""
	}
	return chat.FenceCode(code, language)
}
