package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

func TestTheStreamOfCodexFollowsToolsRewindAndClear(t *testing.T) {
	const key = "k3y-0123456789-abcdefghij"
	w := newCodexWorld(t)
	w.Config["http.listen"] = `"127.0.0.1:0"`
	w.Config["http.token"] = `"stream-token"`
	w.Env = append(w.Env, "SHOP_API_KEY="+key)
	w.Sim.SetName(owner, "Olga")
	w.start()

	w.play("one", model.Bash("echo "+key), model.Reply{Text: "re: one"})
	thread := w.Sim.Say(larksim.Say{From: owner, Group: group, Text: "one", AtBot: true})
	w.press("Allow", nil)
	w.reply(thread, "re: one")
	w.talk(thread, "two")
	reader := streamReader{world: w, id: w.conversation(chat.Idle).ID, offset: "-1"}
	reader.readUntil("re: two")

	var excerpt chat.Excerpt
	w.check(json.Unmarshal([]byte(w.get("/v1/console/conversations/"+string(reader.id)+"/entries")), &excerpt))
	entries := excerpt.Entries
	if entries[0].Text != "one" || entries[0].Person.Name != "Olga" {
		t.Errorf("the console shows the prompt as %+v", entries[0])
	}
	if entries[1].Calls[0].Command != "echo ‹SHOP_API_KEY›" || entries[2].Results[0].Output != "‹SHOP_API_KEY›" {
		t.Errorf("the console shows the command as %+v, %+v", entries[1], entries[2])
	}

	w.attachToCodex("re: two").rewind()
	reader.readUntil("cut: rewind")
	w.talk(thread, "redone")
	w.crash()
	reader.readUntil("re: redone")

	w.reply(w.sayIn(thread, "/clear"), "cleared")
	reader.readUntil("cut: clear")
	w.talk(thread, "afresh")
	reader.readUntil("re: afresh")
	const call, result = "", ""
	want := []string{"one", call, result, "re: one", "two", "re: two", "cut: rewind", "redone", "re: redone", "cut: clear", "afresh", "re: afresh"}
	if !slices.Equal(reader.seen, want) {
		t.Errorf("the reader saw\n%q, want\n%q", reader.seen, want)
	}

	w.play("last", model.Bash("echo done"), model.Reply{Text: "re: last"})
	last := w.sayIn(thread, "last")
	w.press("Allow", nil)
	w.reply(last, "re: last")
	reader.readUntil("re: last")
	w.kill()
	stored := w.cli("log", string(reader.id))
	w.wantWords(stored, "re: afresh", "call      exec_command echo done", "→ done")
	w.wantWords(w.cli("log", string(reader.id), "--json"), string(thread), string(last))

	files, err := filepath.Glob(filepath.Join(w.StateDir, "streams.db*"))
	w.check(err)
	for _, file := range files {
		w.check(os.Remove(file))
	}
	w.start()
	if rebuilt := w.cli("log", string(reader.id)); rebuilt != stored {
		t.Errorf("the rebuilt stream has\n%s\nand the lost one had\n%s", rebuilt, stored)
	}
}
