package codex

import (
	"context"
	"errors"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
)

// Catalogue implements agent.Agent.
func (a *Agent) Catalogue(ctx context.Context, _ agent.Checkpoint, directory string) (agent.Catalogue, error) {
	var catalogue agent.Catalogue
	err := a.options.Launcher.askTemporaryServer(ctx, directory, func(ctx context.Context, client *appserver.Client) error {
		skills, skillsErr := client.Skills(ctx, directory)
		models, modelsErr := client.Models(ctx)
		catalogue = agent.Catalogue{Skills: describeSkills(skills), Models: models}
		return errors.Join(skillsErr, modelsErr)
	})
	return catalogue, err
}

func describeSkills(skills []appserver.Skill) []agent.Skill {
	var described []agent.Skill
	for _, skill := range skills {
		if skill.Enabled {
			described = append(described, agent.Skill{Name: skill.Name, Description: skill.Description, Bundled: skill.Scope == "system"})
		}
	}
	return described
}
