package conversation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

var (
	// modelName is one word that can be neither a flag nor a key.
	modelName = regexp.MustCompile(`^[A-Za-z0-9][\w.:/@\[\]-]{0,199}$`)
	// shortModelName is an alias such as "opus", which the agent's catalogue can confirm. Any other name can only be tried.
	shortModelName = regexp.MustCompile(`^[A-Za-z]+$`)
)

// runModelCommand is /model. A name in quotes is not checked.
func runModelCommand(s *step, command *Input) {
	args, model := command.Content.Command.Args, soleArgument(command)
	switch {
	case !modelName.MatchString(model):
		s.refuse(command, chat.SayUsageModel)
		return
	case s.record().Adopted: // the agent gets the command, and checks the name
		return
	}
	isKnown := slices.Contains(s.traits().UsualModels, strings.ToLower(model))
	if !isKnown && shortModelName.MatchString(args) {
		found, isDone := s.runErrand(ReadCatalogue{For: command.Key(), Directory: s.seen.Settings.Workdir})
		if !isDone {
			return
		}
		models := found.Catalogue.Models
		isKnown = slices.Contains(models, strings.ToLower(model))
		if !isKnown && len(models) > 0 {
			s.offerShortcuts(command, chat.Refused, notice.UnknownModel(model, models))
			return
		}
	}
	if nextInput(s) == command && reasonToWait(s, command) == "" {
		changeModel(s, command, model, isKnown)
	}
}

// changeModel restarts a managed agent with the model. The agent's own command
// could also make it the default for every later agent of this account.
func changeModel(s *step, command *Input, model string, isKnown bool) {
	s.record().Model = model
	s.record().Usage.Model = ""
	endLimit(s)
	s.process().restart(s.now)
	done := chat.SayModelUntried
	if isKnown {
		done = chat.SayModelSet
	}
	s.reply(command, chat.Obeyed, chat.Notice(done, chat.Text(model)))
}
