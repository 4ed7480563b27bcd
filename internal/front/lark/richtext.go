package lark

import (
	"cmp"
	"html"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// post reads rich text, which comes flat or wrapped in a locale.
func (r *reader) post(post gjson.Result) string {
	for _, file := range post.Get("files").Array() {
		r.attachFile(file)
	}
	if localized := post.Get(`@values.#(content)`); !post.Get("content").IsArray() && localized.Exists() {
		post = localized
	}
	rows := post.Get("content_v2").Array() // the same text again, with less lost
	if len(rows) == 0 {
		rows = post.Get("content").Array()
	}
	lines := []string{post.Get("title").Str}
	for _, row := range rows {
		lines = append(lines, r.row(row))
	}
	return strings.Join(lines, "\n")
}

// row reads one line. A block in it gets lines of its own.
func (r *reader) row(row gjson.Result) string {
	var lines []string
	var line strings.Builder
	endLine := func() {
		if line.Len() > 0 {
			lines = append(lines, line.String())
			line.Reset()
		}
	}
	for _, node := range row.Array() {
		switch tag := node.Get("tag").Str; tag {
		case "code_block":
			endLine()
			lines = append(lines, fenced(node.Get("text").Str, node.Get("language").Str))
		case "hr":
			endLine()
			lines = append(lines, "---")
		default:
			line.WriteString(r.inline(tag, node))
		}
	}
	endLine()
	return strings.Join(lines, "\n")
}

func (r *reader) inline(tag string, node gjson.Result) string {
	text := node.Get("text").Str
	switch tag {
	case "text":
		return r.resolve(text)
	case "md":
		return r.markdown(text)
	case "a":
		return link(text, node.Get("href").Str)
	case "at":
		id := node.Get("user_id").Str
		return r.mention(id, "@"+cmp.Or(node.Get("user_name").Str, id))
	case "emotion":
		return ":" + node.Get("emoji_type").Str + ":"
	case "img":
		r.attachImage(node.Get("image_key").Str)
	case "media", "file":
		r.attachFile(node)
	default:
		r.skip(tag)
	}
	return ""
}

var markdownExtras = regexp.MustCompile(`<at (?:user_)?id="?([\w@-]+)"?>([^<]*)</at>|!\[[^\[\]]*\]\((img_[\w-]+)\)|` + placeholder.String())

// markdown reads the mentions and images that Lark writes into Markdown.
func (r *reader) markdown(text string) string {
	return markdownExtras.ReplaceAllStringFunc(text, func(match string) string {
		switch parts := markdownExtras.FindStringSubmatch(match); {
		case parts[1] != "":
			return r.mention(parts[1], "@"+cmp.Or(parts[2], parts[1]))
		case parts[3] != "":
			r.attachImage(parts[3])
			return ""
		default:
			return r.resolve(match)
		}
	})
}

var languageName = regexp.MustCompile(`^[\w+#-]+$`)

func fenced(code, language string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(code, func(c rune) bool { return c != '`' }) {
		longest = max(longest, len(run))
	}
	if language = strings.ToLower(language); language == "plain_text" || !languageName.MatchString(language) {
		language = ""
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence
}

// maxCardDepth is well beyond the five containers that Lark lets a card nest.
const maxCardDepth = 32

var numericEntity = regexp.MustCompile(`&#\d+;`)

// card gives the words of a card of any schema, a line for each element.
func (r *reader) card(card gjson.Result) string {
	if original := card.Get("user_dsl"); original.Exists() {
		card = gjson.Parse(original.String())
	}
	var lines []string
	var walk func(node gjson.Result, depth int)
	walk = func(node gjson.Result, depth int) {
		switch {
		case depth > maxCardDepth:
		case node.Type == gjson.String && node.Str != "":
			lines = append(lines, numericEntity.ReplaceAllStringFunc(node.Str, html.UnescapeString))
		case node.IsArray():
			for _, child := range node.Array() {
				walk(child, depth+1)
			}
		case node.IsObject():
			for _, field := range []string{"header", "title", "body", "text", "content", "fields", "columns", "elements"} {
				walk(node.Get(field), depth+1)
			}
		}
	}
	if walk(card, 0); len(lines) == 0 {
		r.skip(string(r.body.Type))
	}
	return r.resolve(strings.Join(lines, "\n"))
}
