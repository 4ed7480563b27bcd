package lark

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func post(content string) chat.Body { return chat.Body{Type: typePost, Content: content} }

func readSample(body chat.Body) chat.Message {
	return readContent(envelope{message: chat.Message{ID: "om_1"}, body: body, mentions: []mention{
		{key: "@_user_1", isOurBot: true, person: chat.Person{ID: "ou_bot", Name: "botmux"}},
		{key: "@_user_2", person: chat.Person{ID: "ou_odd", Name: "@_user_10 $1"}},
		{key: "@_user_10", person: chat.Person{ID: "ou_bo", Name: "Bo"}},
	}})
}

var (
	picture = []chat.Attachment{{Message: "om_1", Key: "img_1", Image: true}}
	logFile = []chat.Attachment{{Message: "om_1", Key: "file_1", Name: "a.log"}}
)

var samples = map[string]struct {
	body chat.Body
	want chat.Message
}{
	"lines and tabs":        {text("a\n\tb\n\n中"), chat.Message{Text: "a\n\tb\n\n中"}},
	"whole placeholders":    {text("@_user_1 ask @_user_10, @_user_100"), chat.Message{Text: "ask @Bo, @_user_100"}},
	"bot in the middle":     {text("so @_user_1 do it"), chat.Message{Text: "so do it"}},
	"name like a key":       {text("@_user_2 hi"), chat.Message{Text: "@@_user_10 $1 hi"}},
	"everyone":              {text("@_all see @_allow"), chat.Message{Text: "@all see @_allow"}},
	"wrapped command":       {text("@_user_1 <p>/status</p>"), chat.Message{Text: "/status"}},
	"wrapped lines":         {text("<p>@_user_1 a &lt;p&gt; &amp;lt;<br/>b</p><p><br></p><p>c</p>"), chat.Message{Text: "a <p> &lt;\nb\n\nc"}},
	"typed HTML":            {text("fix <p>a &amp; b</p>"), chat.Message{Text: "fix <p>a &amp; b</p>"}},
	"typed nested HTML":     {text("<p>a <b>b</b></p>"), chat.Message{Text: "<p>a <b>b</b></p>"}},
	"labelled link":         {text("[docs](https://a.example)"), chat.Message{Text: "[docs](https://a.example)"}},
	"address made a link":   {text("[git@a.example](mailto:git@a.example):x [a.sh](http://a.sh)"), chat.Message{Text: "git@a.example:x a.sh"}},
	"code like a link":      {text("fs[i](i)"), chat.Message{Text: "fs[i](i)"}},
	"image":                 {chat.Body{Type: "image", Content: `{"image_key":"img_1"}`}, chat.Message{Attachments: picture}},
	"file name with a path": {chat.Body{Type: "file", Content: `{"file_key":"file_1","file_name":"../..\\a.log"}`}, chat.Message{Attachments: logFile}},
	"file without a key":    {chat.Body{Type: "file", Content: `{}`}, chat.Message{Unreadable: []string{"file"}}},
	"folder":                {chat.Body{Type: "folder", Content: `{"file_key":"file_1"}`}, chat.Message{Unreadable: []string{"folder"}}},
	"voice":                 {chat.Body{Type: "audio", Content: `{"file_key":"file_1"}`}, chat.Message{Unreadable: []string{"audio"}}},
	"broken":                {chat.Body{Type: "text", Content: `{"text":"a`}, chat.Message{Unreadable: []string{"text"}}},
	"bundle":                {chat.Body{Type: "merge_forward", Content: "Merged"}, chat.Message{Forwarded: true}},
	"post in a locale": {
		post(`{"zh_cn":{"title":"T","content":[[{"tag":"text","text":"a"},{"tag":"emotion","emoji_type":"OK"}],[],[{"tag":"hr"}],[{"tag":"img","image_key":"img_1"}]]}}`),
		chat.Message{Text: "T\na:OK:\n\n---", Attachments: picture},
	},
	"post twice over": {
		post(`{"content":[[{"tag":"text","text":"lossy"}]],"content_v2":[[{"tag":"md","text":"<at user_id=\"ou_bot\">botmux</at> **ask** <at user_id=\"ou_bo\"></at>![x](img_1)"}],[{"tag":"img","image_key":"img_1"}]]}`),
		chat.Message{Text: "**ask** @Bo", Attachments: picture},
	},
	"code is verbatim": {
		post(`{"content":[[{"tag":"text","text":"see"},{"tag":"code_block","language":"PLAIN_TEXT","text":"` + "```" + ` @_user_1\n"},{"tag":"text","text":"ok"}]]}`),
		chat.Message{Text: "see\n````\n``` @_user_1\n````\nok"},
	},
	"old card": {
		chat.Body{Type: "interactive", Content: `{"title":"Alert","elements":[[{"tag":"text","text":"disk full"}]]}`},
		chat.Message{Text: "Alert\ndisk full"},
	},
	"card behind a stub": {
		chat.Body{Type: "interactive", Content: `{"elements":[[{"tag":"text","text":"Upgrade"}]],"user_dsl":` + string(encode(markdownCard("real").Content)) + `}`},
		chat.Message{Text: "real"},
	},
	"post with fields of odd types": {
		post(`{"title":7,"files":"none","content":[[{"tag":"text","text":{}},{"tag":"text","text":"a","href":[]},7],{"tag":"text","text":"b"}]}`),
		chat.Message{Text: "a\nb", Unreadable: []string{"file", "unknown"}},
	},
	"post in two locales": {
		post(`{"n":1,"zh_cn":{"content":[[{"tag":"text","text":"first"}]]},"en_us":{"content":[[{"tag":"text","text":"second"}]]}}`),
		chat.Message{Text: "first"},
	},
	"card with fields of odd types": {
		chat.Body{Type: "interactive", Content: `{"user_dsl":{"title":7,"header":{"title":{"content":"a"}},"elements":[null,{"text":["b"]}]}}`},
		chat.Message{Text: "a\nb"},
	},
	"card without words": {card(`{"tag":"hr"}`), chat.Message{Unreadable: []string{"card"}}},
	"stub in Chinese, under a title": {
		chat.Body{Type: "interactive", Content: `{"title":"Alert","elements":[[{"tag":"text","text":"请升级至最新版本客户端，以查看内容"}]]}`},
		chat.Message{Text: "Alert", Unreadable: []string{"card"}},
	},
	"card that only speaks of upgrades": {markdownCard("Upgrade to the latest Go"), chat.Message{Text: "Upgrade to the latest Go"}},
}

func TestContentBecomesMarkdown(t *testing.T) {
	for name, c := range samples {
		c.want.ID = "om_1"
		if got := readSample(c.body); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
	}
}

func TestEventWithFieldsOfOddTypesIsStillRead(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	for _, created := range []any{"1767000000100", 1767000000100} {
		r.ok(r.sim.Event(r.ctx, eventMessage, map[string]any{"sender": "?", "message": map[string]any{
			"chat_id":           7,
			"content":           `{"text":"hi @_user_1"}`,
			"create_time":       created,
			"mentions":          map[string]any{"key": "@_user_1", "id": "ou_bo", "name": "Bo"},
			"message_id":        "om_1",
			"message_type":      "text",
			"sync_to_chat_info": map[string]any{"type": "none"},
			"thread_id":         "omt_1",
		}}))
		m := receive(r, r.messages)
		if m.ID != "om_1" || m.Thread != "omt_1" || m.Text != "hi @Bo" || m.Created.UnixMilli() != 1767000000100 {
			t.Errorf("got %+v", m)
		}
	}
}

func TestCommandAfterTheBotsMentionInRichTextIsBare(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	m := r.hear(larksim.Say{From: ann, Group: group, AtBot: true, Body: post(`{"title":"","content":[[{"tag":"at","user_id":"@_user_1","user_name":"botmux"},{"tag":"text","text":" /status"}]]}`)})
	if m.Text != "/status" || !m.MentionsBot || m.Mentions != nil {
		t.Errorf("got %+v", m)
	}
}

func TestTenthMentionIsNotMistakenForTheFirst(t *testing.T) {
	people := []chat.Person{{ID: larksim.BotID, Name: larksim.BotName}}
	for i := 2; i <= 10; i++ {
		people = append(people, chat.Person{ID: chat.UserID(fmt.Sprint("ou_", i)), Name: fmt.Sprint("Colleague ", i)})
	}
	m := newRig(t, larksim.Options{}).listen(Handler{}).hear(larksim.Say{From: ann, Group: group, Mentions: people, Text: "@_user_1 ask @_user_10"})
	if m.Text != "ask @Colleague 10" || !m.MentionsBot || !slices.Equal(m.Mentions, people[1:]) {
		t.Errorf("got %+v", m)
	}
}

func TestMixedPostKeepsTextFileCodeAndLinkAndNamesTheRest(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	rows := `[[{"tag":"text","text":"fix this, see "},{"tag":"a","text":"the docs","href":"https://a.example/x"}],
		[{"tag":"code_block","language":"GO","text":"x := 1\n"}],[{"tag":"hologram"},{"tag":"hologram"}]]`
	m := r.hear(larksim.Say{
		From: ann, Files: []larksim.File{{Key: "file_1", Data: []byte("trace")}},
		Body: post(`{"title":"","content":` + rows + `,"content_v2":` + rows + `,"files":[{"file_key":"file_1","file_name":"a.log"}]}`),
	})
	if m.Text != "fix this, see [the docs](https://a.example/x)\n```go\nx := 1\n```" || !slices.Equal(m.Unreadable, []string{"hologram"}) || len(m.Attachments) != 1 {
		t.Fatalf("got %+v", m)
	}
	var file strings.Builder
	if err := r.Download(r.ctx, m.Attachments[0], &file, 100); err != nil || file.String() != "trace" || m.Attachments[0].Name != "a.log" {
		t.Errorf("%+v holds %q, %v", m.Attachments[0], &file, err)
	}
}

func FuzzContent(f *testing.F) {
	for _, c := range samples {
		f.Add(string(c.body.Type), c.body.Content)
	}
	f.Fuzz(func(t *testing.T, kind, content string) {
		m := readSample(chat.Body{Type: chat.BodyType(kind), Content: content})
		if !utf8.ValidString(m.Text) || m.Text != strings.TrimSpace(m.Text) || len(m.Text) > 4*len(content) || slices.Contains(m.Unreadable, "") {
			t.Errorf("got %+v", m)
		}
		for _, a := range m.Attachments {
			if a.Key == "" || a.Message != m.ID || strings.ContainsAny(a.Name, `/\`) {
				t.Errorf("got %+v", a)
			}
		}
		// Whatever has none of Lark's own markup arrives as it was typed.
		if utf8.ValidString(content) && !strings.Contains(content, "@_") && !strings.Contains(content, "<p>") && !strings.Contains(content, "](") {
			if got := readSample(text(content)).Text; got != strings.TrimSpace(content) {
				t.Errorf("%q became %q", content, got)
			}
		}
	})
}
