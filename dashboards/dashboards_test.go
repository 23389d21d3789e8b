package dashboards

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"

	"diag/internal/testkit"
)

func TestMain(m *testing.M) {
	// The options of a plugin that is not registered would be taken unchecked.
	runtime := cog.NewRuntime()
	runtime.RegisterPanelcfgVariant(bargauge.VariantConfig())
	runtime.RegisterPanelcfgVariant(stat.VariantConfig())
	runtime.RegisterPanelcfgVariant(timeseries.VariantConfig())
	runtime.RegisterDataqueryVariant(prometheus.VariantConfig())
	m.Run()
}

func (b board) path() string { return filepath.Join("grafana", b.name+".json") }

func (b board) text() string { return string(testkit.Must(os.ReadFile(b.path()))) }

func TestTheFilesComeFromTheSource(t *testing.T) {
	for _, b := range boards() {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", " ")
		if err := encoder.Encode(b.model()); err != nil {
			t.Fatal(err)
		}
		// The SDK's own marshallers escape these whatever the encoder is told.
		testkit.Golden(t, b.path(), strings.NewReplacer(`\u0026`, "&", `\u003e`, ">", `\u003c`, "<").Replace(text.String()))
	}
	if files := testkit.Must(filepath.Glob("grafana/*")); len(files) != len(boards()) {
		t.Errorf("some of %v have no source", files)
	}
}

// strictly decodes into one of the SDK's types. On valid input they return an empty list of errors, which is not nil.
func strictly(value interface{ UnmarshalJSONStrict([]byte) error }, text []byte) error {
	err := value.UnmarshalJSONStrict(text)
	if list, ok := errors.AsType[cog.BuildErrors](err); ok && len(list) == 0 {
		return nil
	}
	return err
}

func decodeStrictly(text string) (m model, err error) {
	// The SDK's strict decoder drops the panels once it has checked them, and does not check their fieldConfig.
	var raw struct {
		Panels []struct{ FieldConfig json.RawMessage }
	}
	err = errors.Join(strictly(&model{}, []byte(text)), json.Unmarshal([]byte(text), &m), json.Unmarshal([]byte(text), &raw))
	for _, p := range raw.Panels {
		err = errors.Join(err, strictly(&dashboard.FieldConfigSource{}, p.FieldConfig))
	}
	return m, errors.Join(err, m.Validate())
}

func TestStrictDecodingNoticesAnUnknownField(t *testing.T) {
	for _, field := range []string{"graphTooltip", "gridPos", "showUnfilled", "fillOpacity", "legendFormat", "keepTime", "noValue"} {
		if _, err := decodeStrictly(strings.Replace(overview().text(), `"`+field+`"`, `"misspelt"`, 1)); err == nil {
			t.Errorf("a misspelt %s is accepted", field)
		}
	}
}

// shipped is the dashboard as Grafana would read it.
func (b board) shipped(t *testing.T) model {
	t.Helper()
	m, err := decodeStrictly(b.text())
	if err != nil {
		t.Fatalf("%s: %v", b.path(), err)
	}
	return m
}

func overlap(a, b *dashboard.GridPos) bool {
	return a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H
}

func TestPanels(t *testing.T) {
	uids := map[string]bool{}
	for _, b := range boards() {
		m := b.shipped(t)
		if uids[*m.Uid] {
			t.Errorf("two dashboards have the uid %s", *m.Uid)
		}
		uids[*m.Uid] = true
		for i, entry := range m.Panels {
			p := entry.Panel
			if _, known := cog.ConfigForPanelcfgVariant(p.Type); !known {
				t.Errorf("%s: the options of a %s were not checked", *p.Title, p.Type)
			}
			if *p.Description == "" || *p.FieldConfig.Defaults.Unit == "" || len(p.Targets) == 0 {
				t.Errorf("%s lacks a description, a unit or a query", *p.Title)
			}
			if *p.Datasource.Uid != "${datasource}" || p.GridPos.X+p.GridPos.W > gridWidth {
				t.Errorf("%s has a fixed data source, or is off the grid", *p.Title)
			}
			for _, other := range m.Panels[:i] {
				if *other.Panel.Id == *p.Id || overlap(other.Panel.GridPos, p.GridPos) {
					t.Errorf("%s and %s share an id or a place", *other.Panel.Title, *p.Title)
				}
			}
			for _, target := range p.Targets {
				if !strings.Contains(target.(*prometheus.Dataquery).Expr, "$cluster") {
					t.Errorf("%s ignores the chosen cluster", *p.Title)
				}
			}
		}
	}
}

func TestEveryVariableIsDefined(t *testing.T) {
	for _, b := range boards() {
		defined := []string{"__interval", "__rate_interval", "__range", "__field", "__all"}
		for _, variable := range b.shipped(t).Templating.List {
			defined = append(defined, variable.Name)
		}
		for _, use := range regexp.MustCompile(`\$\{?([a-z_]+)`).FindAllStringSubmatch(b.text(), -1) {
			if !slices.Contains(defined, use[1]) {
				t.Errorf("%s uses the unknown variable %s", b.path(), use[1])
			}
		}
	}
}
