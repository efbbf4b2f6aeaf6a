package echarts

import (
	"strings"
	"testing"
)

func TestScriptCarriesItsLicenceAndCanBeInlined(t *testing.T) {
	script := Script()
	comment, code, _ := strings.Cut(script, "*/")
	for _, want := range []string{"The Apache Software Foundation", "Version 2.0, January 2004", "Mike Bostock"} {
		if !strings.Contains(comment, want) {
			t.Errorf("the leading comment lacks %q", want)
		}
	}
	if !strings.Contains(code, `version="5.6.0"`) {
		t.Error("the library is not version 5.6.0")
	}
	for _, ends := range []string{"</script", "<!--"} {
		if strings.Contains(strings.ToLower(script), ends) {
			t.Errorf("%q would break out of a script element", ends)
		}
	}
}
