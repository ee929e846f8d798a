package dev.weir.formats.registry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.formats.registry.RegistryHttp.Response;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The REST API of Confluent's registry, which Karapace, Redpanda and others also serve. */
final class ConfluentApi implements RegistryApi {
    private final RegistryHttp http;
    private final String base;

    ConfluentApi(RegistryHttp http, String base) {
        this.http = http;
        this.base = base;
    }

    @Override
    public @Nullable Entry find(SchemaId id) {
        boolean possible = id.number() >= 0 && id.number() <= Integer.MAX_VALUE;
        return possible ? entry("/schemas/ids/" + id.number()) : null;
    }

    @Override
    public @Nullable Entry find(Version version) {
        // Old records outlive the soft deletion of a schema that theirs refers to.
        return entry("/subjects/" + RegistryHttp.pathSegment(version.subject()) + "/versions/"
                + RegistryHttp.pathSegment(version.version()) + "?deleted=true");
    }

    @Override
    public void probe() {
        entry("/schemas/ids/1");
    }

    private @Nullable Entry entry(String path) {
        Response response = http.get(base + path);
        JsonNode answer = response.json();
        // A wrong path is a 404 too, but only a missing schema has one of the five-digit codes.
        if (response.status() == 404 && answer.path("error_code").asInt() / 100 == 404) {
            return null;
        }
        if (response.status() != 200 || !answer.path("schema").isTextual()) {
            throw http.notARegistry();
        }
        List<Link> links = new ArrayList<>();
        for (JsonNode link : answer.path("references")) {
            Version target = new Version(
                    null, link.path("subject").asText(), link.path("version").asText());
            links.add(new Link(link.path("name").asText(), target));
        }
        return new Entry(answer.get("schema").asText(), links);
    }
}
