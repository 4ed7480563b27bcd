package model

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// demoLimitLength is how long the demo's usage limit lasts.
const demoLimitLength = 10 * time.Second

// auditPrompt, with the name of a part after it, is what the demo's subagents are told.
const auditPrompt = "Audit the part "

// ShipPrompt starts the text of the demo's command /ship.
const ShipPrompt = "Ship this project to "

// Each of these finds one thing that Claude Code or botmux tells the model.
var (
	workingDirectory = regexp.MustCompile(`(?i)working directory: (/.*)`)
	speaker          = regexp.MustCompile(`was written by "([^"]+)"`)
	givenAnswer      = regexp.MustCompile(`"="(.*?)"\.`)
)

// lastMatch returns what a pattern has captured the last time that it matches, or "".
func lastMatch(pattern *regexp.Regexp, text string) string {
	matches := pattern.FindAllStringSubmatch(text, -1)
	if matches == nil {
		return ""
	}
	return matches[len(matches)-1][1]
}

func (d demo) say(en, zh string) Reply { return Reply{Text: d.pick(en, zh)} }

// before puts words in front of a step.
func (d demo) before(en, zh string, step Reply) Reply {
	step.Text = d.pick(en, zh)
	return step
}

// scene returns the steps that a prompt sets off, if any.
func (d demo) scene(r Request, prompt string) []Reply {
	mentions := func(en, zh string) bool {
		words, _, _ := strings.Cut(prompt, "\n\n") // what follows is a quotation, or the thread so far
		return strings.Contains(strings.ToLower(words), en) || strings.Contains(words, zh)
	}
	part, isForSubagent := strings.CutPrefix(prompt, auditPrompt)
	place, isShip := strings.CutPrefix(prompt, strings.TrimSpace(ShipPrompt))
	switch {
	case isForSubagent:
		return []Reply{Bash("touch audit-" + part + ".txt"), d.say("Nothing is wrong.", "没有发现问题。")}
	case isShip:
		return []Reply{d.say("That was the project's own command, with the argument:"+place, "这是项目自己的命令，参数是："+place)}
	case mentions("create a file", "创建"):
		create := d.before("An empty file will do.", "建一个空文件就够了。", Bash("touch hello.txt"))
		return []Reply{create, d.say("I have made `hello.txt`.", "已创建 `hello.txt`。")}
	case mentions("write a story", "故事"):
		return []Reply{d.story()}
	case mentions("ask me", "问我"):
		return d.questionScene(r)
	case mentions("make a plan", "方案"):
		return d.planScene(r)
	case mentions("review", "审阅"):
		return d.reviewScene()
	case mentions("fix the total", "修复合计"):
		return d.fixScene(r)
	case mentions("chart", "画"):
		return []Reply{d.say("Orders by day:\n\n![Orders](chart.png)", "每日订单：\n\n![订单](chart.png)")}
	case mentions("who am i", "我是谁"):
		return []Reply{d.nameSpeaker(r)}
	case mentions("long job", "耗时"):
		todos := Todos(d.pick("Build", "构建"), d.pick("Test", "测试"), d.pick("Report", "汇报"))
		return append(todos, Bash("sleep 11"), Bash("sleep 11"), Bash("sleep 11"), d.say("All three are done.", "三项都已完成。"))
	case mentions("in the background", "后台"):
		return d.backgroundScene()
	case mentions("report", "报告"):
		return []Reply{Bash("botmux send --file README.md"), d.say("I have sent the report.", "报告已发出。")}
	case mentions("hit the usage limit", "用量"):
		return []Reply{{LimitUntil: time.Now().Add(demoLimitLength), Limit: "five_hour"}}
	}
	return nil
}

func (d demo) story() Reply {
	story := d.say(
		"A bug lived in the cart.\n\nIt ate one cent of every order.\n\nNobody missed a cent.\n\n"+
			"Then came the day of a million orders.\n\nSomeone wrote a test.\n\nThe end.",
		"购物车里住着一只虫子。\n\n每笔订单它都吃掉一分钱。\n\n没有人在意一分钱。\n\n"+
			"直到有一天来了一百万笔订单。\n\n有人写了一个测试。\n\n故事讲完了。")
	story.LinePause = time.Second
	return story
}

func (d demo) nameSpeaker(r Request) Reply {
	name := lastMatch(speaker, r.Everything)
	if name == "" {
		return d.say("Only you write here. In the group I am told who is speaking.", "这里只有你。在群里，我会知道是谁在说话。")
	}
	return d.say("You are **"+name+"**.", "你是**"+name+"**。")
}

func (d demo) questionScene(r Request) []Reply {
	input := fmt.Sprintf(
		`{"questions":[{"question":%q,"header":"DB","multiSelect":false,"options":[`+
			`{"label":"SQLite","description":%q},{"label":"PostgreSQL","description":%q}]}]}`,
		d.pick("Which database should I use?", "用哪个数据库？"),
		d.pick("one file, no server", "单个文件，无需服务"),
		d.pick("a server of its own", "独立的服务"))
	answer := lastMatch(givenAnswer, strings.Join(r.Results, ""))
	return []Reply{
		d.before("Either would carry a shop of this size.", "以这个商店的规模，两者都够用。", Use("AskUserQuestion", input)),
		d.say("I will use "+answer+".", "那就用 "+answer+"。"),
	}
}

// planScene has steps that "Approve and accept edits" and one rule let through.
func (d demo) planScene(r Request) []Reply {
	write := func(name, text string) Reply {
		path := lastMatch(workingDirectory, r.Everything) + "/" + name
		return Use("Write", fmt.Sprintf(`{"file_path":%s,"content":%s}`, quote(path), quote(text)))
	}
	plan := Plan(r, d.pick(
		"1. Write a **failing test**\n2. Add `round()`\n3. Run `npm test`",
		"1. 先写**失败的测试**\n2. 添加 `round()`\n3. 运行 `npm test`"))
	return append(plan,
		write("round.test.js", "console.assert(round(1.005) === 1.01)\n"),
		Bash("npm test -- round"),
		write("round.js", "const round = (price) => Math.round(price * 100 + 1e-9) / 100\n"),
		Bash("npm test -- all"),
		d.say("The plan is carried out. /diff shows the changes.", "方案已执行完毕，/diff 可查看改动。"))
}

// reviewScene has its substance in the middle, and ends with one word.
func (d demo) reviewScene() []Reply {
	const en = "## Review\n\n1. `total()` adds prices as floating-point numbers, so a long order can be off by a cent.\n" +
		"2. An empty cart gives zero, which is right, but no test says so.\n" +
		"3. Nothing checks that a quantity is above zero, so a negative one is a discount.\n\n" +
		"The first matters most: count in cents, and round once at the end."
	const zh = "## 审阅结果\n\n1. `total()` 用浮点数累加价格，订单较长时可能差一分钱。\n" +
		"2. 空购物车返回零，这是对的，但没有测试覆盖。\n" +
		"3. 没有检查数量是否大于零，负数会变成折扣。\n\n" +
		"第一条最重要：请以分为单位计算，只在最后取整一次。"
	return []Reply{
		d.before("Let me read the code first.", "我先读一下代码。", Bash("cat cart.js")),
		d.before(en, zh, Bash("ls")),
		d.say("Done.", "完成。"),
	}
}

// fixScene has an edit, a command and a table, for the console to show.
func (d demo) fixScene(r Request) []Reply {
	const (
		before = "const total = (items) => items.reduce((sum, item) => sum + item.price * item.quantity, 0)"
		after  = "const cents = (item) => Math.round(item.price * 100) * item.quantity\n" +
			"const total = (items) => items.reduce((sum, item) => sum + cents(item), 0) / 100"
		rows = "\n|---|--:|--:|\n| 3 × 0.10 | 0.30000000000000004 | 0.3 |\n| 3 × 1.10 | 3.3000000000000003 | 3.3 |\n\n" +
			"```js\ntotal([{ price: 0.1, quantity: 3 }]) // 0.3\n```"
	)
	path := quote(lastMatch(workingDirectory, r.Everything) + "/cart.js")
	edit := fmt.Sprintf(`{"file_path":%s,"old_string":%s,"new_string":%s}`, path, quote(before), quote(after))
	return []Reply{
		Use("Read", fmt.Sprintf(`{"file_path":%s}`, path)),
		d.before("Adding up fractions loses precision.", "小数相加会损失精度。", Use("Edit", edit)),
		Bash("git diff --stat"),
		d.say("`total()` now counts in **cents**.\n\n| Cart | Before | After |"+rows, "`total()` 现在以**分**为单位计算。\n\n| 购物车 | 修改前 | 修改后 |"+rows),
	}
}

// backgroundScene starts two subagents, which each ask for a permission, and a shell that runs until it is stopped.
func (d demo) backgroundScene() []Reply {
	subagent := func(name, part string) Call {
		const input = `{"description":%s,"prompt":%s,"subagent_type":"general-purpose","run_in_background":true}`
		return Call{"Agent", fmt.Sprintf(input, quote(name), quote(auditPrompt+part))}
	}
	const shell = `{"command":"sleep 600","description":%s,"run_in_background":true}`
	start := Reply{Calls: []Call{
		subagent(d.pick("Audit the API", "审查接口"), "api"),
		subagent(d.pick("Audit the pages", "审查页面"), "pages"),
		{"Bash", fmt.Sprintf(shell, quote(d.pick("Serve the site", "运行开发服务器")))},
	}}
	return []Reply{start, d.say(
		"Two subagents and a server are at work. /status names them, and /stop ends them.",
		"两个子代理和一个服务器正在后台运行。/status 可查看，/stop 可终止。")}
}
