package web_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
)

const signedIn = "#token=" + token

func call(id, tool, input string) convstream.Record {
	return entry("call "+id, transcript.RoleAssistant, "", transcript.Tool{ID: id, Name: tool, Input: input})
}

func result(id, output string) convstream.Record {
	return entry("result "+id, transcript.RoleTool, "", transcript.Tool{ID: id, Output: output})
}

func TestTheListByKeyboardInBothLanguages(t *testing.T) {
	v := newVisitor(t)
	now := time.Now()
	v.machines.listings = []chat.Listing{
		{ID: "c1", Title: "Checkout", Person: chat.Person{ID: "ou_ada"}, Project: "shop", Machine: "gpu", State: chat.Working, Active: now},
		{ID: "c2", Title: "Prices", Person: chat.Person{ID: "ou_12345"}, State: chat.Held, Hold: "draft", NeedsSomeone: true, Active: now.Add(-2 * time.Hour)},
	}
	for i := range 120 {
		closed := chat.Listing{ID: chat.ConversationID(fmt.Sprint("old", i)), Title: fmt.Sprint("Report ", i), State: chat.Closed, Active: now.AddDate(0, 0, -1-i)}
		v.machines.listings = append(v.machines.listings, closed)
	}
	v.open("#lang=en")
	v.act(chromedp.SendKeys("#token", "wrong\r"))
	v.sees("refused")
	v.act(chromedp.SendKeys("#token", token+"\r"))
	v.seesIn(".part:nth-of-type(1) .row > *", "Prices|Person …2345|held by a draft|2 hr. ago")
	v.seesIn(".part:nth-of-type(2) .facts span", "Ada|shop|gpu")
	v.picture("list")
	v.seesNo("Report 50")
	v.act(chromedp.Click(".part:nth-of-type(3) button"))
	v.sees("Report 99")

	v.act(chromedp.KeyEvent("/"))
	v.until(`document.activeElement.id === "search"`)
	search := func(words string) {
		v.run("document.activeElement.select()")
		v.act(chromedp.KeyEvent(words))
	}
	search("closed 119")
	v.seesIn(".title", "Report 119")
	search("nothing")
	v.sees("No conversation matches")
	search("ADA gpu")
	v.seesIn(".title", "Checkout")
	v.act(chromedp.KeyEvent(kb.ArrowDown + kb.Enter))
	v.seesIn("h1, .about, .state", "Checkout|Ada · Claude · shop · gpu|working")
	v.act(chromedp.KeyEvent("t"))
	v.sees("no terminal to show")
	v.act(chromedp.KeyEvent(kb.Escape))
	v.seesIn(".title", "Checkout")

	v.machines.change(func() { v.machines.away = "laptop" })
	v.act(chromedp.Click("#language"))
	v.sees("工作中", "联系不上 laptop")
	v.act(chromedp.Click("#sign-out"))
	v.sees("没有 token")
}

func TestThePageNamesTheAgentThatIsMeant(t *testing.T) {
	v := newVisitor(t)
	v.machines.listings = []chat.Listing{
		{ID: "c1", Agent: chat.Codex, Title: "Checkout", Project: "shop", State: chat.Held, Hold: "unreachable", Active: time.Now()},
		{ID: "c2", Agent: chat.Claude, Title: "Prices", Project: "site", State: chat.Idle, Active: time.Now().Add(-time.Hour)},
	}
	v.open(signedIn + "&lang=en")
	v.seesIn(".facts span:not(:empty)", "Codex|shop|Claude|site")
	v.sees("held: Codex does not respond")
	v.act(chromedp.Click(".row"))
	v.seesIn(".about", "Codex · shop")
	v.act(chromedp.Click(".tabs a:last-child"))
	v.sees("this conversation's Codex")
	v.seesNo("Claude")
}

func TestAConversationOnAPhone(t *testing.T) {
	v := newVisitor(t)
	long := strings.Repeat("src/long", 20)
	v.add(
		entry("q", transcript.RoleUser, "[lark:k3f9x2] Why does it break? 为什么会出错？"),
		call("slow", "Bash", `{"command":"grep -rn \"total\" src"}`),
		call("quick", "Bash", `{"command":"pwd"}`),
		result("quick", "/shop"),
		call("edit", "Edit", `{"file_path":"/shop/cart.js","old_string":"a\nb","new_string":"a\nc"}`),
		call("write", "Write", `{"file_path":"/shop/new.js","content":"one\ntw`+transcript.CutMark),
		call("ask", "AskUserQuestion", `{"questions":[{"question":"Which?","options":[{"label":"SQLite"},{"label":"None"}]}]}`),
		result("ask", `Your questions have been answered: "Which?"="SQLite". You can now continue.`),
		entry("task", transcript.RoleSystem, "<task-notification>\n<summary>The build has finished</summary>\n</task-notification>"),
		entry("answer", transcript.RoleAssistant, "|File|Size|\n|-|-|\n|"+long+"|1|\n\n```\n"+long+"\n```\n\n"+long),
	)
	v.act(chromedp.EmulateViewport(phoneWidth, phoneHeight, chromedp.EmulateMobile))
	v.open(signedIn + "&lang=en&c=c1")
	v.seesIn(".markdown th", "File|Size")
	v.seesIn(".diff .removed, .diff .added", "-b|+c|+one|+tw")
	v.seesIn(".question li, .given", "SQLite|None|AnswerSQLite")
	v.sees("Why does it break?", "The build has finished", "cut here")
	v.seesNo("[lark:", "<task", `\"`, "{", "```")
	v.until(fmt.Sprint("document.documentElement.scrollWidth <= ", phoneWidth))
	v.picture("conversation")

	const commands = ".whole-command, .output"
	v.add(result("slow", "cart.js:1"))
	v.seesIn(commands, `grep -rn "total" src|cart.js:1|pwd|/shop`)
	v.add(rewind("answer"))
	v.seesIn(commands, `grep -rn "total" src|pwd|/shop`)

	v.act(chromedp.Click(".tabs a:last-child"))
	for _, text := range []string{"Working…", strings.Repeat("─", 160)} {
		v.machines.change(func() { v.machines.screen = chat.Screen{Columns: 160, Rows: [][]chat.StyledText{{{Text: text}}}} })
		v.seesIn("#screen", text)
	}
	v.until(fmt.Sprint("document.documentElement.scrollWidth <= ", phoneWidth))

	v.check(v.store.Delete(t.Context(), path))
	v.act(chromedp.Click(".tabs a:first-child"))
	v.sees("nothing to read")
	v.seesNo("Why does it break?")
	v.machines.change(func() { v.machines.listings = nil })
	v.sees("no such conversation")
}

func TestHostileMarkupStaysText(t *testing.T) {
	const markup = `<script>window.ran = 1</script><img src=x onerror='window.ran = 1'><style>*{display:none}</style>`
	const markdown = "\n\n[a](javascript:window.ran=1) ![b](/bot/healthz) ![c](http://localhost/c.png) <iframe src=/bot/></iframe>"
	v := newVisitor(t)
	quoted := strconv.Quote(markup)
	v.machines.listings = []chat.Listing{{ID: "c1", Title: markup, Person: chat.Person{Name: markup}, Project: markup, Machine: markup, State: markup}}
	v.machines.screen = chat.Screen{Columns: 120, Rows: [][]chat.StyledText{{{Text: markup, Style: chat.Style{Background: "url(/bot/healthz)"}}}}}
	v.add(
		entry("q", transcript.RoleUser, markup),
		entry("a", transcript.RoleAssistant, markup+markdown),
		call("1", "Bash", `{"command":`+quoted+`}`),
		result("1", markup),
		call("2", "Write", `{"content":`+quoted+`}`),
		call("3", markup, `{`+quoted+`:"value"}`),
		call("4", "AskUserQuestion", `{"questions":[{"question":`+quoted+`}]}`),
	)
	for _, view := range []struct {
		address string
		times   int
	}{{"", 5}, {"&c=c1", 14}, {"&c=c1&view=terminal", 6}} {
		v.open(signedIn + view.address)
		v.until(fmt.Sprintf("document.body.textContent.split(%q).length - 1 === %d", markup, view.times))
		v.until(`!window.ran && !document.body.querySelector("script, img, style, iframe, [onerror], [href^=javascript]")`)
		v.until(`performance.getEntriesByType("resource").every(({ name }) => name.startsWith(location.origin) && /\.(js|css)$|\/console\//.test(name))`)
	}
	v.until(`(() => { try { document.body.innerHTML = "x" } catch { return true } })()`) // the content policy forbids it
}

func TestSixThousandEntriesAndARewindFarBelow(t *testing.T) {
	const count, batchSize = 6000, 50
	v := newVisitor(t)
	for first := 0; first < count; first += batchSize {
		var batch []convstream.Record
		for i := first; i < first+batchSize; i++ {
			batch = append(batch, entry(fmt.Sprint(i), transcript.RoleAssistant, fmt.Sprintf("**Line** %d.", i)))
		}
		v.add(batch...)
	}
	const shown = `document.getElementById("entries").childElementCount`
	const isAtEnd = "document.documentElement.scrollHeight - scrollY - innerHeight < 2"
	v.open(signedIn + "&c=c1")
	v.sees("Line 5999.")
	v.until(shown + " === 200 && " + isAtEnd)
	v.add(entry("live", transcript.RoleUser, "One more"))
	v.until(shows("One more") + " && " + isAtEnd)

	v.run(`window.held = document.querySelector(".entry"); scrollTo(0, 0); window.place = held.getBoundingClientRect().top`)
	const keepsPlace = "held.isConnected && Math.abs(held.getBoundingClientRect().top - place) < 2"
	for want := 401; want <= count+1; want += 200 {
		v.run(`document.getElementById("earlier").click()`)
		v.until(fmt.Sprint(shown, " === ", want))
	}
	v.until(keepsPlace + ` && document.getElementById("earlier").hidden`)

	v.add(rewind("5990"), entry("again", transcript.RoleUser, "A better question"))
	v.sees("A better question")
	v.seesNo("Line 5991.")
	v.until(keepsPlace)
	v.act(chromedp.Click("#to-end"))
	v.until(isAtEnd)

	v.open("#c=c1")
	v.sees("A better question")
	v.add(rewind("1000")) // above all that is shown
	v.until(shows("Line 1000.") + " && !" + shows("Line 1001."))
}

func TestSevenTabsAndAFrozenDaemon(t *testing.T) {
	first := newVisitor(t)
	first.add(entry("q", transcript.RoleUser, "Hello"))
	first.open(signedIn + "&lang=en")
	first.sees("Checkout")

	// As after a Ctrl-click, none of these has the token in its address.
	v := first
	for range 7 {
		v = v.inNewTab()
		v.open("#c=c1")
		v.sees("Hello")
	}

	v.machines.Lock()
	thaw := sync.OnceFunc(v.machines.Unlock)
	defer thaw()
	v.sees("botmux does not answer")
	thaw()
	v.seesNo("botmux does not answer")

	v.machines.change(func() { v.machines.away = "gpu" })
	v.sees("gpu cannot be reached", "Hello")
}

func TestALinkInTheBrowser(t *testing.T) {
	v := newVisitor(t)
	v.add(entry("q", transcript.RoleUser, "Hello"))
	const byLink = "#c=c1&lang=en&link=" + link
	v.open(byLink)
	v.sees("Checkout", "Hello")
	v.until(`[...document.links].every((link) => link.hidden || link.hash.includes("link="))`)
	v.open("")
	v.sees("No token?")

	v.open(signedIn)
	v.sees("Checkout")
	v.open(byLink)
	v.sees("Hello")
	v.linkHasExpired.Store(true)
	v.sees("This link has expired", "/web")
	v.seesNo("Hello", "Checkout")
	v.open("")
	v.sees("Checkout") // by the token, which the link has left alone
}
