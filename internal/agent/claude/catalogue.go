package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

// Claude finds its commands and skills in many places, and by rules that change from release to release.
// So it is asked itself, in a short run of its own that starts no turn, no hook and no MCP server.

const catalogueTimeout = 30 * time.Second

// catalogueRequests ask first for all the commands that a person can run, and then for the skills that the model may call.
const catalogueRequests = `{"type":"control_request","request_id":"all","request":{"subtype":"initialize"}}
{"type":"control_request","request_id":"model","request":{"subtype":"get_context_usage","detail":"summary"}}
`

// listing has the fields of both responses.
type listing struct {
	Commands []listedCommand
	Models   []struct{ Value string }
	Skills   struct {
		ForModel []struct{ Name string } `json:"skillFrontmatter"`
	}
}

type listedCommand struct {
	Name, Description, ArgumentHint string
	Aliases                         []string
	// MenuDescription is set for a bundled skill, and not for a command that only changes a setting.
	MenuDescription string
}

// origin matches the note behind a description that says where its command is from.
var origin = regexp.MustCompile(`\s*\((project|user|managed|plugin|project, gitignored)\)$`)

// Catalogue implements agent.Agent.
func (a *Agent) Catalogue(ctx context.Context, of agent.Checkpoint, directory string) (agent.Catalogue, error) {
	ctx, cancel := context.WithTimeout(ctx, catalogueTimeout)
	defer cancel()
	saved, err := decodeCheckpoint(of)
	if err != nil {
		return agent.Catalogue{}, err
	}
	cmd := a.options.Launcher.Inquiry(ctx, directory, saved.Terminal.ConfigDir)
	cmd.Stdin = strings.NewReader(catalogueRequests)
	output, err := cmd.Output()
	catalogue := parseCatalogue(output)
	if len(catalogue.Skills) == 0 {
		return catalogue, errors.Join(errors.New("claude has listed no commands"), err)
	}
	return catalogue, nil
}

func parseCatalogue(output []byte) agent.Catalogue {
	var message struct {
		Response struct{ Response listing }
	}
	for line := range bytes.Lines(output) {
		_ = json.Unmarshal(line, &message) // each response adds its own fields, and other lines add none
	}
	listed := message.Response.Response
	var catalogue agent.Catalogue
	for _, model := range listed.Models {
		catalogue.Models = append(catalogue.Models, model.Value)
	}
	for _, command := range listed.Commands {
		isCustom := origin.MatchString(command.Description) || strings.Contains(command.Name, ":")
		modelMayCall := slices.Contains(listed.Skills.ForModel, struct{ Name string }{command.Name})
		if !isCustom && !modelMayCall && command.MenuDescription == "" {
			continue
		}
		catalogue.Skills = append(catalogue.Skills, agent.Skill{
			Name:        command.Name,
			Aliases:     command.Aliases,
			Hint:        html.UnescapeString(command.ArgumentHint),
			Description: html.UnescapeString(cmp.Or(command.MenuDescription, origin.ReplaceAllString(command.Description, ""))),
			Bundled:     !isCustom,
			Restricted:  !modelMayCall,
		})
	}
	return catalogue
}
