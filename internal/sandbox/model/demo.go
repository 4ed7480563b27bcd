package model

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// DemoSuggestions are messages that show what the Demo script can do, by language.
var DemoSuggestions = map[string][]string{
	"en": {
		"Hello", "Create a file", "Ask me something", "Make a plan", "Do a long job", "Work in the background",
		"Send me a report", "Hit the usage limit", "/adopt", "/status", "/stop", "/help",
	},
	"zh": {
		"你好", "创建一个文件", "问我一个问题", "做个方案", "做一件耗时的事", "在后台干活",
		"把报告发给我", "触发用量上限", "/adopt", "/status", "/stop", "/help",
	},
}

var (
	tag      = regexp.MustCompile(`\[lark:\w+\] ?`)
	planFile = regexp.MustCompile(`/\S+/plans/\S+\.md`)
	// taskSummary is in the note by which Claude Code tells the model that a background task has ended.
	taskSummary = regexp.MustCompile(`<summary>(.*?)</summary>`)
)

// demoLimitLength is how long the demo's usage limit lasts.
const demoLimitLength = 10 * time.Second

// auditPrompt, with the name of a part after it, is what the demo's subagents are told.
const auditPrompt = "Audit the part "

// Demo plays a few scenes, each set off by a word, and otherwise repeats what it was told.
func Demo(language string) Script { return demo{language: language}.reply }

type demo struct{ language string }

// pick returns the text in the demo's language.
func (d demo) pick(en, zh string) string {
	if d.language == "zh" {
		return zh
	}
	return en
}

func (d demo) reply(r Request) Reply {
	prompt := tag.ReplaceAllString(r.Prompt(), "")
	if news := newsOfTask(r); news != "" {
		return Reply{Text: d.pick("News from the background:", "后台有新消息：") + "\n\n> " + news}
	}
	scene := d.scene(r, prompt)
	if r.Step < len(scene) {
		return scene[r.Step]
	}
	if len(r.Results) > 0 {
		intro := d.pick("Done. The last tool said:", "完成。最后一个工具返回：")
		return Reply{Text: intro + "\n\n```\n" + r.Results[0] + "\n```"}
	}
	intro := d.pick(
		"This answer is **scripted**, and came through the real Claude Code in tmux. You wrote:",
		"这是**脚本**回答，经由 tmux 里真实的 Claude Code 返回。你写的是：")
	return Reply{Text: intro + "\n\n> " + strings.ReplaceAll(prompt, "\n", "\n> ")}
}

// newsOfTask returns how a background task has ended, if that is why the model is called.
func newsOfTask(r Request) string {
	isForPerson := len(r.Prompts) > 0 && !taskSummary.MatchString(r.Prompt())
	summaries := taskSummary.FindAllStringSubmatch(r.Everything, -1)
	if isForPerson || len(r.Results) > 0 || len(summaries) == 0 {
		return ""
	}
	return summaries[len(summaries)-1][1]
}

// scene returns the steps that a prompt sets off, if any.
func (d demo) scene(r Request, prompt string) []Reply {
	mentions := func(en, zh string) bool {
		return strings.Contains(strings.ToLower(prompt), en) || strings.Contains(prompt, zh)
	}
	part, isForSubagent := strings.CutPrefix(prompt, auditPrompt)
	switch {
	case isForSubagent:
		return []Reply{Bash("touch audit-" + part + ".txt")}
	case mentions("create a file", "创建"):
		return []Reply{Bash("touch hello.txt")}
	case mentions("ask me", "问我"):
		input := fmt.Sprintf(
			`{"questions":[{"question":%q,"header":"DB","multiSelect":false,"options":[`+
				`{"label":"SQLite","description":%q},{"label":"PostgreSQL","description":%q}]}]}`,
			d.pick("Which database should I use?", "用哪个数据库？"),
			d.pick("one file, no server", "单个文件，无需服务"),
			d.pick("a server of its own", "独立的服务"))
		return []Reply{Use("AskUserQuestion", input)}
	case mentions("make a plan", "方案"):
		return Plan(r, d.pick(
			"1. Write the **failing test**\n2. Fix `parse()`\n3. Run `make test`",
			"1. 先写**失败的测试**\n2. 修复 `parse()`\n3. 运行 `make test`"))
	case mentions("long job", "耗时"):
		todos := Todos(d.pick("Build", "构建"), d.pick("Test", "测试"), d.pick("Report", "汇报"))
		return append(todos, Bash("sleep 8"), Bash("sleep 8"), Bash("sleep 8"))
	case mentions("in the background", "后台"):
		return d.backgroundScene()
	case mentions("report", "报告"):
		return []Reply{Bash("date > report.txt && botmux send --file report.txt")}
	case mentions("hit the usage limit", "用量"):
		return []Reply{{LimitUntil: time.Now().Add(demoLimitLength), Limit: "five_hour"}}
	}
	return nil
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
	return []Reply{start, {Text: d.pick(
		"Two subagents and a server are at work. /status names them, and /stop ends them.",
		"两个子代理和一个服务器正在后台运行。/status 可查看，/stop 可终止。")}}
}

// Todos is the steps by which a model makes a task list, finishes the first task and starts the second.
func Todos(tasks ...string) []Reply {
	var steps []Reply
	for _, task := range tasks {
		steps = append(steps, Use("TaskCreate", fmt.Sprintf(`{"subject":%s,"description":%[1]s}`, quote(task))))
	}
	return append(steps,
		Use("TaskUpdate", `{"taskId":"1","status":"completed"}`),
		Use("TaskUpdate", `{"taskId":"2","status":"in_progress"}`))
}

// Plan is the steps by which a model puts a plan up for approval.
func Plan(r Request, plan string) []Reply {
	path := planFile.FindString(r.Everything) // Claude Code tells the model where to write the plan
	return []Reply{
		Use("EnterPlanMode", `{}`),
		Use("Write", fmt.Sprintf(`{"file_path":%s,"content":%s}`, quote(path), quote(plan))),
		Use("ExitPlanMode", `{}`),
	}
}
