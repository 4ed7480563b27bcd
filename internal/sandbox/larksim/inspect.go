package larksim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/botmux/botmux/internal/chat"
)

// inspection is what Lark makes of a body that the bot sends.
type inspection struct {
	uploads uploads

	refusal  response // the first reason found to refuse the body
	lines    []string // what a reader sees
	notified []chat.UserID
	files    []File
	buttons  []button

	// These count what a card has used so far.
	elements  int
	tables    int
	usedIDs   map[string]bool
	usedNames map[string]bool
}

// messageContent is the content of a text, an image or a file message.
type messageContent struct {
	Text     string `json:"text"`
	ImageKey string `json:"image_key"`
	FileKey  string `json:"file_key"`
}

// richText is the content of a post in one locale.
type richText struct {
	Title string           `json:"title"`
	Rows  [][]richTextNode `json:"content"`
}

type richTextNode struct {
	Tag    string      `json:"tag"`
	Text   string      `json:"text"`
	Href   string      `json:"href"`
	UserID chat.UserID `json:"user_id"`
}

var markdownParser = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

// peopleTag matches a tag that names people, and captures the tag's name, the attribute and its value.
// Whether Lark ignores such a tag in code is not published, so it counts everywhere.
var peopleTag = regexp.MustCompile(`(?i)<(at|person)\s[^<>]*?` +
	`\b(id|ids|user_id|open_id|email)\s*=\s*["']?([^"'\s<>]*)` +
	`[^<>]*>(?:</(?:at|person)>)?`)

func inspect(body chat.Body, uploaded uploads) *inspection {
	in := &inspection{uploads: uploaded, usedIDs: map[string]bool{}, usedNames: map[string]bool{}}
	raw := []byte(body.Content)
	valid := isJSONObject(raw)
	var content messageContent
	decode(raw, &content)
	switch {
	case body.Type == chat.BodyCard && !valid:
		in.refuseCard(cardMalformed, "parse card json err")
	case body.Type == chat.BodyCard:
		in.checkCard(decodeCard(body.Content))
		in.checkProperties("", raw)
	case !valid:
		in.refuse(codeBadParameter, "content is not a string in json format")
	case body.Type == chat.BodyText && content.Text != "":
		in.lines = append(in.lines, in.readPeopleTags(content.Text))
	case body.Type == "post":
		in.checkRichText(firstLocale(raw))
	case body.Type == chat.BodyImage:
		in.checkUpload(body.Type, content.ImageKey)
	case body.Type == chat.BodyFile:
		in.checkUpload(body.Type, content.FileKey)
	default:
		in.refuse(codeBadParameter, "invalid msg_type or content")
	}
	return in
}

func (in *inspection) refuse(code int, msg string) {
	if !in.refusal.refused() {
		in.refusal = refuse(code, msg)
	}
}

func (in *inspection) refuseCard(errCode int, msg string) {
	in.refuse(codeBadCard, fmt.Sprintf("Failed to create card content, ext=ErrCode: %d; ErrMsg: %s;", errCode, msg))
}

// text returns what a reader sees, and so leaves out zero-width spaces.
func (in *inspection) text() string {
	return strings.ReplaceAll(strings.Join(in.lines, "\n"), "\u200b", "")
}

func (in *inspection) checkUpload(bodyType chat.BodyType, key string) {
	file, ok := in.uploads[key]
	if !ok || file.kind().body != bodyType {
		in.refuse(codeBadParameter, "the key is not one that this app uploaded")
	}
	in.files = append(in.files, file)
}

// firstLocale returns the first rich text in a valid object such as {"zh_cn": {…}, "en_us": {…}}.
func firstLocale(object []byte) richText {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token() // the opening brace
	_, _ = decoder.Token() // the name of the locale
	var first richText
	_ = decoder.Decode(&first) // An object without a locale gives an empty text.
	return first
}

func (in *inspection) checkRichText(post richText) {
	if post.Title != "" {
		in.lines = append(in.lines, post.Title)
	}
	for _, row := range post.Rows {
		var line strings.Builder
		for _, node := range row {
			switch {
			case node.Tag == "at":
				in.notified = append(in.notified, node.UserID)
			case node.Tag == "md":
				line.WriteString(in.readPeopleTags(node.Text))
			case node.Tag == "a" && !strings.HasPrefix(node.Href, "http"):
				in.refuse(codeBadParameter, "invalid href")
			default:
				line.WriteString(node.Text)
			}
		}
		in.lines = append(in.lines, line.String())
	}
}

// readPeopleTags notes whom the tags in s notify, and returns s with each tag shown as @id.
func (in *inspection) readPeopleTags(s string) string {
	return peopleTag.ReplaceAllStringFunc(s, func(tag string) string {
		match := peopleTag.FindStringSubmatch(tag)
		tagName, ids := match[1], match[3]
		if strings.EqualFold(tagName, "at") {
			for id := range strings.SplitSeq(ids, ",") {
				in.notified = append(in.notified, chat.UserID(id))
			}
		}
		return "@" + ids
	})
}

// checkMarkdown checks a Markdown element of a card, and adds it to the lines that a reader sees.
func (in *inspection) checkMarkdown(source string) {
	for _, match := range peopleTag.FindAllStringSubmatch(source, -1) {
		attribute, id := match[2], match[3]
		namesSomeone := attribute == "email" || id == "all" || strings.HasPrefix(id, "ou_")
		if !namesSomeone {
			in.refuseCard(cardBadPerson, "there is an invalid user resource (at/person) in your card")
		}
	}
	source = in.readPeopleTags(source)

	tables := 0
	var code []text.Segment
	document := markdownParser.Parse(text.NewReader([]byte(source)))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *extast.Table:
			tables++
		case *ast.Image:
			in.checkImage(string(node.Destination))
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for i := range node.Lines().Len() {
				code = append(code, node.Lines().At(i))
			}
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				code = append(code, node.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	in.lines = append(in.lines, outsideCode(source, code, in.readProse))

	in.tables += tables
	if tables > maxTablesPerElement {
		in.refuseCard(cardOverLimit, "card table number over limit")
	}
}

var (
	linkTarget = regexp.MustCompile(`\]\(https?://[!-~]*?\)`)
	// badAddress matches an address that runs into text such as Chinese, or has a character that no address has.
	badAddress = regexp.MustCompile("https?://[^\\s|`\\]]*([{}^\\\\]|[^\\x00-\\x7f])")
)

// readProse returns Markdown that is not code as a reader sees it. Like Lark, it takes &reg for an entity.
func (in *inspection) readProse(prose string) string {
	if badAddress.MatchString(linkTarget.ReplaceAllString(prose, " ")) {
		in.refuseCard(cardMalformed, "invalid url")
	}
	return html.UnescapeString(prose)
}

// outsideCode applies change to all of source but the given stretches of code.
func outsideCode(source string, code []text.Segment, change func(string) string) string {
	var changed strings.Builder
	done := 0
	for _, segment := range code {
		if segment.Start < done {
			continue
		}
		changed.WriteString(change(source[done:segment.Start]))
		changed.WriteString(source[segment.Start:segment.Stop])
		done = segment.Stop
	}
	changed.WriteString(change(source[done:]))
	return changed.String()
}

func (in *inspection) checkImage(key string) {
	if !in.uploads[key].Image {
		in.refuseCard(cardBadImage, "card contains invalid image keys")
	}
}
