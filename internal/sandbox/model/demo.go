package model

import (
	"fmt"
	"regexp"
	"strings"
)

// DemoSuggestions are messages that show what the Demo script can do, by language.
var DemoSuggestions = map[string][]string{
	"en": {
		"Hello", "Write a story", "Create a file", "Ask me something", "/plan Make a plan", "/diff", "/ship staging",
		"Review the code", "Fix the total", "Draw a chart", "Who am I?", "Do a long job", "Work in the background", "Send me a report",
		"Hit the usage limit", "/new", "/list", "/mode", "/commands", "/adopt", "/status", "/stop", "/close", "/help",
	},
	"zh": {
		"你好", "写个故事", "创建一个文件", "问我一个问题", "/plan 做个方案", "/diff", "/ship staging",
		"审阅代码", "修复合计", "画张图", "我是谁？", "做一件耗时的事", "在后台干活", "把报告发给我",
		"触发用量上限", "/new", "/list", "/mode", "/commands", "/adopt", "/status", "/stop", "/close", "/help",
	},
}

var (
	tag      = regexp.MustCompile(`\[lark:\w+\] ?`)
	planFile = regexp.MustCompile(`/\S+/plans/\S+\.md`)
	// taskSummary is in the note by which Claude Code tells the model that a background task has ended.
	taskSummary = regexp.MustCompile(`<summary>(.*?)</summary>`)
)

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
	switch {
	case r.Failed && len(r.Prompts) == 0:
		return Reply{Text: d.pick("All right, I have left that undone.", "好的，这一步我没有做。") + reasonGiven(r)}
	case r.Step < len(scene):
		return scene[r.Step]
	}
	intro := d.pick(
		"This answer is **scripted**, and came through the real Claude Code in tmux. You wrote:",
		"这是**脚本**回答，经由 tmux 里真实的 Claude Code 返回。你写的是：")
	return Reply{Text: intro + "\n\n> " + strings.ReplaceAll(prompt, "\n", "\n> ")}
}

// reasonGiven quotes the words that came with a refusal, if a person wrote any.
func reasonGiven(r Request) string {
	reason := r.Results[0]
	if strings.HasPrefix(reason, "The user ") {
		return ""
	}
	return "\n\n> " + strings.ReplaceAll(reason, "\n", "\n> ")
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
