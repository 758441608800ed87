package openai

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	azurePath      = "/openai/v1"
)

var (
	operationSuffix = regexp.MustCompile(`(/chat/completions|/responses)?/*$`)
	azureDeployment = regexp.MustCompile(`^/openai/deployments/([^/]+)$`)
)

// endpoint is where requests go. Credentials are kept apart from base, which errors may show.
type endpoint struct {
	dialect
	base  url.URL
	user  *url.Userinfo
	query string
	// model is the name that requests carry.
	model string
}

func newEndpoint(config Config) (endpoint, error) {
	// The parser's own error would repeat the URL, with any password in it.
	base, err := url.Parse(cmp.Or(config.BaseURL, defaultBaseURL))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return endpoint{}, errors.New("the base URL is not an http or https URL: write it like http://localhost:11434/v1")
	}
	server := cmp.Or(config.Server, serverAt(base))
	e := endpoint{dialect: dialects[server], user: base.User, query: base.RawQuery, model: config.Model}
	e.base = url.URL{Scheme: base.Scheme, Host: base.Host, Path: cmp.Or(operationSuffix.ReplaceAllString(base.Path, ""), e.path)}
	if server == ServerAzure {
		e.useAzureV1()
	}
	return e, e.checkCredentials(config.APIKey)
}

// useAzureV1 turns the dated addresses that Azure's portal shows into the one that serves both
// protocols and needs no api-version.
func (e *endpoint) useAzureV1() {
	if match := azureDeployment.FindStringSubmatch(e.base.Path); match != nil {
		e.model = match[1]
	}
	if strings.HasPrefix(e.base.Path+"/", "/openai/") {
		query, _ := url.ParseQuery(e.query) // What cannot be parsed means nothing to Azure either.
		query.Del("api-version")
		e.base.Path, e.query = azurePath, query.Encode()
	}
}

func (e *endpoint) checkCredentials(key string) error {
	hosted := dialects[serverAt(&e.base)].hosts(&e.base)
	switch {
	case hosted && key == "":
		return fmt.Errorf("%s needs an API key, and none is set", e.base.Host)
	case hosted && e.base.Scheme != "https":
		return fmt.Errorf("the key would travel to %s unencrypted: start the base URL with https://", e.base.Host)
	case e.user != nil && key != "":
		return errors.New("the base URL has a user and an API key is set too, but a request carries only one: remove the other")
	default:
		return nil
	}
}
