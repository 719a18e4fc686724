package manual

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	code        = regexp.MustCompile("`([^`\n]+)`")
)

// anchors spells the headings as GitHub does in links.
func (p page) anchors() (anchors []string) {
	for _, h := range heading.FindAllStringSubmatch(p.prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range allPages(t) {
		for _, l := range link.FindAllStringSubmatch(code.ReplaceAllString(p.prose, ""), -1) {
			if strings.HasPrefix(l[1], "https://") {
				continue
			}
			file, anchor, _ := strings.Cut(l[1], "#")
			target := p.path
			if file != "" {
				target = path.Join(path.Dir(p.path), file)
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, l[1])
			} else if anchor != "" && !slices.Contains(readPage(t, target).anchors(), anchor) {
				t.Errorf("%s links to %s, which is no heading", p.path, l[1])
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(readPage(t, "README.md").prose, "## Documentation")
	for _, p := range allPages(t) {
		if path.Dir(p.path) == "docs" && !strings.Contains(table, "("+p.path+")") {
			t.Errorf("the README's table lacks %s", p.path)
		}
	}
}

// A package stands for those in its folder.
func TestTheArchitectureListsEveryPackageOnce(t *testing.T) {
	_, section, _ := strings.Cut(readPage(t, "docs/architecture.md").prose, "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	var listed []string
	for line := range strings.Lines(section) {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, name := range code.FindAllStringSubmatch(cells[1], -1) {
				if _, err := os.Stat(filepath.Join(root, name[1])); err != nil || slices.Contains(listed, name[1]) {
					t.Errorf("%s does not exist, or is listed twice", name[1])
				}
				listed = append(listed, name[1])
			}
		}
	}
	for pkg := range strings.FieldsSeq(run(t, exec.CommandContext(t.Context(), "go", "list", "-deps", "pghbase/cmd/pghbase"), "")) {
		pkg, ours := strings.CutPrefix(pkg, "pghbase/")
		if ours && !slices.ContainsFunc(listed, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }) {
			t.Errorf("%s is not listed", pkg)
		}
	}
}

var (
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z]+)\b`)
	helpFlag    = regexp.MustCompile(`(?m)^ +(--[a-z-]+)`)
)

// checkFlags looks in the manual for each flag of each command.
func checkFlags(t *testing.T, binary string) {
	var manual strings.Builder
	for _, p := range allPages(t) {
		manual.WriteString(p.text)
	}
	help := func(args ...string) string {
		return run(t, exec.CommandContext(t.Context(), binary, append(args, "--help")...), "")
	}
	_, commands, _ := strings.Cut(help(), "Commands:")
	checked := 0
	for _, command := range helpCommand.FindAllStringSubmatch(commands, -1) {
		for _, flag := range helpFlag.FindAllStringSubmatch(help(command[1]), -1) {
			if checked++; !regexp.MustCompile(flag[1] + `[^a-z-]`).MatchString(manual.String()) {
				t.Errorf("the manual lacks pghbase %s %s", command[1], flag[1])
			}
		}
	}
	if checked == 0 {
		t.Error("the help shows no flags")
	}
}
