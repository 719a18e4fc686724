package bench;

import java.io.BufferedReader;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Times a new JVM from its launch until it has connected and read one answer. */
record FirstAnswer(Parameters parameters) implements Method {
  @Override
  public Trial open(Case.Variant variant) {
    return number -> {
      List<String> command = new ArrayList<>(List.of("java"));
      ManagementFactory.getRuntimeMXBean().getInputArguments().stream().filter(a -> !a.startsWith("-Xm")).forEach(command::add);
      command.addAll(List.of("-cp", classPath(variant.side()), FirstAnswer.class.getName(), variant.side().name(), variant.sql()));
      parameters.of(number).forEach(value -> command.add(value.toString()));
      long start = System.nanoTime();
      Process client = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      try (BufferedReader output = client.inputReader()) {
        Answer answer = new Answer(Long.parseLong(output.readLine()), Long.parseLong(output.readLine()));
        return new Result(Result.millisSince(start), answer);
      } finally {
        client.destroyForcibly().waitFor();
      }
    };
  }

  /** A client of ours needs one jar. */
  private static String classPath(Side side) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !entry.endsWith(".jar") || new File(entry).getName().startsWith("postgresql-") == (side == Side.PGHBASE))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The new JVM. It takes a side, a query and its constants. */
  public static void main(String[] args) throws SQLException {
    PreparedStatement query = Side.valueOf(args[0]).connect().prepareStatement(args[1]);
    Parameters.set(query, List.copyOf(Arrays.asList(args).subList(2, args.length)));
    Answer answer = Answer.of(query, true);
    System.out.println(answer.rows());
    System.out.println(answer.hash());
  }
}
