import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Plays one hand of blackjack over the HTTP port, with nothing but the JDK. */
public class Play {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private final String url;

    private Play(String url) {
        this.url = url;
    }

    public static void main(String[] arguments) throws InterruptedException {
        if (arguments.length != 1) {
            System.err.println("usage: java Play.java http://HOST:PORT");
            System.exit(2);
        }
        try {
            new Play(arguments[0]).playHand();
        } catch (IOException error) {
            System.err.println(error);
            System.exit(1);
        }
    }

    private void playHand() throws IOException, InterruptedException {
        String tableId = field("id", call("CreateTable", newRequestId(), """
                "rules": {"preset": "vegas"}, "players": [{"playerId": "ada", "chips": 100}]"""));
        System.out.println("Opened table " + tableId);
        String seat = "\"tableId\": \"%s\", \"playerId\": \"ada\"".formatted(tableId);

        // The bet is sent twice under one request id, as it would be if the first reply were lost.
        String betId = newRequestId();
        String table = call("PlaceBet", betId, seat + ", \"amount\": 10");
        if (!table.equals(call("PlaceBet", betId, seat + ", \"amount\": 10"))) {
            throw new IOException("The repeated bet was taken as a new one");
        }
        System.out.println("The repeated bet got the first reply and changed nothing");

        while (table.contains("\"legalActions\"")) {
            String action = table.contains("\"ACTION_DECLINE\"") ? "DECLINE" : "STAND";
            System.out.println("ada chooses " + action);
            String choice = ", \"action\": \"ACTION_%s\", \"turnToken\": \"%s\"";
            table = call("Act", newRequestId(),
                    seat + choice.formatted(action, field("turnToken", table)));
        }
        System.out.println("ada has " + field("chips", table));
    }

    /** Posts a JSON object that has these fields and the request id, and returns the reply. */
    private String call(String method, String requestId, String fields)
            throws IOException, InterruptedException {
        String body = "{\"requestId\": \"%s\", %s}".formatted(requestId, fields);
        HttpRequest.Builder request = HttpRequest.newBuilder()
                .uri(URI.create(url + "/croupier.v1.BlackjackService/" + method))
                .timeout(Duration.ofSeconds(30))
                .header("content-type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body));
        String key = System.getenv("CROUPIER_API_KEY");
        if (key != null) {
            request.header("authorization", "Bearer " + key);
        }
        HttpResponse<String> reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() != 200) {
            throw new IOException(method + " was refused: " + reply.body());
        }
        return reply.body();
    }

    private static String newRequestId() {
        return UUID.randomUUID().toString();
    }

    /** Finds the first string of this name. The JDK has no JSON parser; use one in real code. */
    private static String field(String name, String json) throws IOException {
        Matcher found = Pattern.compile("\"" + name + "\":\\s*\"([^\"]*)\"").matcher(json);
        if (!found.find()) {
            throw new IOException("The reply has no " + name + ": " + json);
        }
        return found.group(1);
    }
}
