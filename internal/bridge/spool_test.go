package bridge

import (
	"os"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

func TestAVeryLongAnswerTravelsAsAFileThatIsWrittenOnce(t *testing.T) {
	spool := t.TempDir()
	answer := func(topic chat.Topic, text string) chat.Post {
		label := chat.Block{Phrase: chat.Verbatim("label")}
		return chat.Send(chat.PostKey{Topic: topic}, chat.Target{}, chat.Reply{Blocks: []chat.Block{label, {Markdown: text}}})
	}
	long := strings.Repeat("长", maxStoredText)
	posts := []chat.Post{answer("short", "ok"), answer("long", long)}
	for range 2 { // as when the commit fails
		spooled, err := spoolLongTexts(spool, posts)
		if err != nil {
			t.Fatal(err)
		}
		if spooled[0].Reply.File.Path != "" {
			t.Error("the short answer has a file")
		}
		blocks := spooled[1].Reply.Blocks
		if len(blocks) != 3 || blocks[1].Markdown != strings.Repeat("长", chat.OpeningSize/3) || blocks[2].Phrase.Say != chat.SayAsFile {
			t.Errorf("the long answer has the blocks %.100v", blocks)
		}
		if written, _ := os.ReadFile(spooled[1].Reply.File.Path); string(written) != long {
			t.Errorf("its file has %d of %d bytes", len(written), len(long))
		}
	}
	if files, _ := os.ReadDir(spool); len(files) != 1 {
		t.Errorf("the spool has %d files", len(files))
	}
}
